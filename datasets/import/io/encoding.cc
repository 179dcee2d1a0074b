#include "datasets/import/io/encoding.h"

#include <absl/strings/ascii.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/fail.h"
#include "base/quoted.h"

namespace gannet::internal {
namespace {

constexpr size_t kRecodedBytes = size_t{64} << 10;

using Iconv = std::unique_ptr<void, int (*)(iconv_t)>;

Iconv OpenIconv(const std::string& encoding) {
  // After a slash, iconv takes options such as IGNORE, which would drop bytes without a word.
  if (encoding.find('/') == std::string::npos) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<intptr_t>(converter) != -1) return {converter, iconv_close};
  }
  Fail(ErrorCode::kInvalidArgument, "--encoding: ", Quoted(encoding),
       " is not a known encoding; `iconv --list` prints their names");
}

class RecodedStream final : public ByteStream {
 public:
  RecodedStream(std::string name, std::unique_ptr<ByteStream> bytes, std::string encoding)
      : name_(std::move(name)),
        bytes_(std::move(bytes)),
        encoding_(std::move(encoding)),
        converter_(OpenIconv(encoding_)) {}

  size_t Read(std::span<char> into) override {
    while (unread_.empty() && !ended_) Recode();
    const size_t count = unread_.copy(into.data(), into.size());
    unread_.remove_prefix(count);
    return count;
  }
  double ShareRead() const override { return bytes_->ShareRead(); }

 private:
  void Recode() {
    const size_t carried = input_.size();
    input_.resize(carried + kRecodedBytes);
    input_.resize(carried + bytes_->Read(std::span(input_).subspan(carried)));
    ended_ = input_.size() == carried;

    // One byte of TSCII is up to four characters of three bytes, and no encoding grows more.
    constexpr size_t kMostGrowth = 12;
    output_.resize(std::max(output_.size(), kMostGrowth * (input_.size() + 1)));
    char* in = input_.data();
    size_t in_left = input_.size();
    char* out = output_.data();
    size_t out_left = output_.size();
    // Without input, iconv gives up a letter that it has held back for a combining mark.
    const size_t result =
        iconv(converter_.get(), input_.empty() ? nullptr : &in, &in_left, &out, &out_left);
    const bool valid = result != SIZE_MAX || (errno == EINVAL && !ended_);

    input_.erase(0, input_.size() - in_left);
    unread_ = {output_.data(), out};
    line_feeds_ += std::ranges::count(unread_, '\n');
    returns_ += std::ranges::count(unread_, '\r');
    if (!valid) {
      Fail(ErrorCode::kInvalidArgument, name_, ", line ", std::max(line_feeds_, returns_) + 1,
           ": it is not valid ", encoding_,
           "; the file is damaged, or --encoding has to name another encoding");
    }
  }

  std::string name_;
  std::unique_ptr<ByteStream> bytes_;
  std::string encoding_;
  Iconv converter_;
  std::string input_;  // Between reads, an unfinished last character.
  std::string output_;
  std::string_view unread_;  // Of `output_`.
  int64_t line_feeds_ = 0;
  int64_t returns_ = 0;
  bool ended_ = false;
};

// Empty without a byte order mark.
std::string MarkedEncoding(std::string_view start) {
  using std::string_view_literals::operator""sv;
  if (start.starts_with("\xef\xbb\xbf")) return "UTF-8";
  if (start.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (start.starts_with("\xff\xfe")) return "UTF-16LE";
  if (start.starts_with("\xfe\xff")) return "UTF-16BE";
  return "";
}

}  // namespace

std::unique_ptr<ByteStream> OpenAsUtf8(const InputFile& file, Unpacker& unpacker) {
  if (!file.encoding.empty()) OpenIconv(file.encoding);  // Also where a mark outranks it.
  std::string encoding = MarkedEncoding(unpacker.Start(file, 4));
  if (encoding.empty()) encoding = file.encoding;

  std::string plain = absl::AsciiStrToLower(encoding);
  std::erase(plain, '-');
  if (plain.empty() || plain == "utf8") return unpacker.Open(file);
  // iconv would assume this machine's byte order.
  Require(plain != "utf16" && plain != "utf32", file.name,
          " has no byte order mark; pass --encoding ", encoding, "le or --encoding ", encoding,
          "be");
  return std::make_unique<RecodedStream>(file.name, unpacker.Open(file), encoding);
}

}  // namespace gannet::internal
