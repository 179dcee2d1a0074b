#include "datasets/import/io/chunk_stream.h"

#include <algorithm>
#include <utility>

namespace gannet::internal {
namespace {

constexpr uint64_t kRowChunkBytes = uint64_t{512} << 10;
constexpr uint64_t kRowOverheadBytes = 16;

class TextChunkStream : public ChunkStream {
 public:
  TextChunkStream(const InputFile& file, Unpacker& unpacker, int64_t skip_lines,
                  TextReader::Cutter cutter)
      : name_(file.name), reader_(file, unpacker, std::move(cutter)), first_line_(skip_lines + 1) {
    reader_.SkipLines(skip_lines);
  }

  const std::string& name() const override { return name_; }
  std::optional<int64_t> first_line() const override { return first_line_; }
  double ShareRead() const override { return reader_.ShareRead(); }
  bool Next(Chunk& chunk) override { return reader_.Next(chunk.text); }

 private:
  std::string name_;
  TextReader reader_;
  int64_t first_line_;
};

class RowChunkStream : public ChunkStream {
 public:
  RowChunkStream(std::string name, uint64_t rows, uint64_t row_bytes)
      : name_(std::move(name)),
        rows_(rows),
        chunk_rows_(1 + kRowChunkBytes / (row_bytes + kRowOverheadBytes)) {}

  const std::string& name() const override { return name_; }
  double ShareRead() const override {
    return static_cast<double>(taken_) / static_cast<double>(rows_ + 1);
  }
  bool Next(Chunk& chunk) override {
    chunk.begin = taken_;
    chunk.end = std::min(rows_, taken_ + chunk_rows_);
    taken_ = chunk.end;
    return chunk.begin < chunk.end;
  }

 private:
  std::string name_;
  uint64_t rows_;
  uint64_t chunk_rows_;
  uint64_t taken_ = 0;
};

}  // namespace

std::unique_ptr<ChunkStream> TextChunks(const InputFile& file, Unpacker& unpacker,
                                        int64_t skip_lines, TextReader::Cutter cutter) {
  return std::make_unique<TextChunkStream>(file, unpacker, skip_lines, std::move(cutter));
}

std::unique_ptr<ChunkStream> RowChunks(std::string name, uint64_t rows, uint64_t row_bytes) {
  return std::make_unique<RowChunkStream>(std::move(name), rows, row_bytes);
}

}  // namespace gannet::internal
