#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "datasets/import/io/input_file.h"
#include "gannet/error.h"

namespace gannet::internal {

inline constexpr size_t kMaxLineBytes = size_t{256} << 20;

// A fault in a block of text, whose first line the thread that reads it does not know.
struct LineFault {
  uint32_t line;     // Within the block, from 0.
  std::string text;  // What follows "FILE, line N".
  ErrorCode code = ErrorCode::kInvalidArgument;
};

// Cuts a text file, with any line ending, into blocks of whole lines
// that each end in '\n'.
class TextReader {
 public:
  // Given text that ends a line, the length of its whole records, if they may span lines.
  using Cutter = std::function<size_t(std::string_view)>;

  TextReader(const InputFile& file, Unpacker& unpacker, Cutter cutter = nullptr);

  void SkipLines(int64_t lines);
  // Returns false at the end. Call CheckUtf8 on the block before reading it. May throw LineFault.
  bool Next(std::string& block);
  // What has been read but not yet returned, which at first is the start of the file.
  std::string_view Peek() const { return carried_; }
  double ShareRead() const { return stream_->ShareRead(); }

 private:
  void ReadMore(std::string& text, size_t bytes);

  std::unique_ptr<ByteStream> stream_;
  Cutter cutter_;
  std::string carried_;
  bool ended_ = false;
  bool after_return_ = false;
};

// Throws LineFault at the first line that is not UTF-8, or not text at all.
void CheckUtf8(std::string_view block);

// The first few thousand bytes, unchecked: enough to see what format the file declares.
std::string StartOfText(const InputFile& file, Unpacker& unpacker);

// For a format whose parser needs the whole document. Throws for a file past `most_bytes`.
std::string WholeText(const InputFile& file, Unpacker& unpacker, size_t most_bytes);

// The first lines of a file, as UTF-8: enough to see its layout.
std::string HeadOf(const InputFile& file, Unpacker& unpacker);

[[noreturn]] void FailAtLine(const std::string& file, int64_t first_line, const LineFault& fault);

}  // namespace gannet::internal
