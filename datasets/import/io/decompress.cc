#include <zlib.h>

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "datasets/archive_reader.h"
#include "datasets/import/io/input_file.h"

namespace gannet::internal {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";

// zlib, because libarchive does not check a gzip file's checksum.
class GzipStream : public ByteStream {
 public:
  GzipStream(std::string name, Bytes bytes, Unpacker& unpacker)
      : name_(std::move(name)), bytes_(std::move(bytes)), rest_(bytes_.view), unpacker_(unpacker) {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&zlib_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  }
  GzipStream(const GzipStream&) = delete;
  GzipStream& operator=(const GzipStream&) = delete;
  ~GzipStream() override { inflateEnd(&zlib_); }

  size_t Read(std::span<char> into) override {
    zlib_.next_out = reinterpret_cast<Bytef*>(into.data());
    zlib_.avail_out = static_cast<uInt>(into.size());
    while (zlib_.avail_out > 0 && !ended_) Step();
    const size_t count = into.size() - zlib_.avail_out;
    unpacker_.Charge(name_, static_cast<int64_t>(count));
    return count;
  }

  double ShareRead() const override {
    return 1 - static_cast<double>(rest_.size()) / static_cast<double>(bytes_.view.size());
  }

 private:
  void Step() {
    const auto offered = static_cast<uInt>(std::min<size_t>(rest_.size(), INT32_MAX));
    zlib_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(rest_.data()));
    zlib_.avail_in = offered;
    const int status = inflate(&zlib_, Z_NO_FLUSH);
    rest_.remove_prefix(offered - zlib_.avail_in);
    if (status == Z_STREAM_END) {
      // Another member may follow, or zeros as padding.
      ended_ = rest_.find_first_not_of('\0') == std::string_view::npos;
      inflateReset(&zlib_);
    } else if (status != Z_OK) {
      Fail(ErrorCode::kDataLoss, name_,
           " is a damaged gzip file: ", zlib_.msg != nullptr ? zlib_.msg : "it ends too early");
    }
  }

  std::string name_;
  Bytes bytes_;
  std::string_view rest_;
  Unpacker& unpacker_;
  z_stream zlib_{};
  bool ended_ = false;
};

class FilteredStream : public ByteStream {
 public:
  FilteredStream(std::string name, Bytes bytes, Unpacker& unpacker)
      : name_(std::move(name)),
        bytes_(std::move(bytes)),
        reader_(name_, bytes_.view, ArchiveReader::kCompressedFile),
        unpacker_(unpacker),
        empty_(!reader_.NextFile()) {}

  size_t Read(std::span<char> into) override {
    const size_t count = empty_ ? 0 : reader_.Read(into);
    unpacker_.Charge(name_, static_cast<int64_t>(count));
    return count;
  }
  double ShareRead() const override {
    return static_cast<double>(reader_.BytesUsed()) / static_cast<double>(bytes_.view.size());
  }

 private:
  std::string name_;
  Bytes bytes_;
  ArchiveReader reader_;
  Unpacker& unpacker_;
  bool empty_;
};

}  // namespace

std::unique_ptr<ByteStream> Decompress(const std::string& name, Bytes bytes, Unpacker& unpacker) {
  const std::string_view start = bytes.view;
  if (start.starts_with(kGzipMagic)) {
    return std::make_unique<GzipStream>(name, std::move(bytes), unpacker);
  }
  const bool bzip2 = start.starts_with("BZh") && start.size() > 10 && start.substr(4, 4) == "1AY&";
  if (bzip2 || start.starts_with("\3757zXZ") || start.starts_with("\x28\xb5\x2f\xfd")) {
    return std::make_unique<FilteredStream>(name, std::move(bytes), unpacker);
  }
  return nullptr;
}

}  // namespace gannet::internal
