#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "datasets/import/io/text_reader.h"
#include "gannet/error.h"

namespace gannet::internal {

// A piece of an input, small enough for one thread to decode on its own.
struct Chunk {
  // Of a text file: whole lines. Whoever decodes them counts them.
  std::string text;
  uint32_t lines = 0;
  // Of any other input: a range of its rows.
  uint64_t begin = 0;
  uint64_t end = 0;
  // Those rows, if they can only be read in order. Its type is the source's own.
  std::shared_ptr<const void> rows;
};

// A fault in a row of an input that is not text. Text has LineFault.
struct RowFault {
  uint64_t row;
  std::string text;  // What follows "FILE, row N".
  ErrorCode code = ErrorCode::kInvalidArgument;
};

// Cuts one input into chunks, in order. For one thread at a time.
class ChunkStream {
 public:
  virtual ~ChunkStream() = default;

  virtual const std::string& name() const = 0;
  // The number of the first chunk's first line, or nothing if the input is not text.
  virtual std::optional<int64_t> first_line() const { return std::nullopt; }
  virtual double ShareRead() const = 0;
  // Returns false at the end. May throw LineFault.
  virtual bool Next(Chunk& chunk) = 0;
};

std::unique_ptr<ChunkStream> TextChunks(const InputFile& file, Unpacker& unpacker,
                                        int64_t skip_lines = 0,
                                        TextReader::Cutter cutter = nullptr);

// For an input whose rows can be read in any order. `row_bytes` may be a rough figure.
std::unique_ptr<ChunkStream> RowChunks(std::string name, uint64_t rows, uint64_t row_bytes);

}  // namespace gannet::internal
