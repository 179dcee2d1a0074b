#include "datasets/import/io/text_reader.h"

#include <iconv.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/fail.h"

namespace gannet::internal {
namespace {

using std::string_view_literals::operator""sv;

constexpr size_t kBlockBytes = size_t{512} << 10;

class Recoder {
 public:
  explicit Recoder(const char* encoding) : converter_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<intptr_t>(converter_) == -1) {
      Fail(ErrorCode::kInternal, "this system cannot convert ", encoding, "; save as UTF-8");
    }
  }
  Recoder(const Recoder&) = delete;
  Recoder& operator=(const Recoder&) = delete;
  ~Recoder() { iconv_close(converter_); }

  // Converts all but an unfinished last character, and returns false at an invalid one.
  bool Append(std::string_view& from, std::string& to) {
    char* in = const_cast<char*>(from.data());
    size_t in_left = from.size();
    size_t out_left = 3 * from.size();
    to.resize(to.size() + out_left);
    char* out = to.data() + to.size() - out_left;
    const bool ok =
        iconv(converter_, &in, &in_left, &out, &out_left) != SIZE_MAX || errno == EINVAL;
    to.resize(to.size() - out_left);
    from.remove_prefix(from.size() - in_left);
    return ok;
  }

 private:
  iconv_t converter_;
};

class WideStream : public ByteStream {
 public:
  WideStream(std::string name, std::unique_ptr<ByteStream> wide, const char* encoding)
      : name_(std::move(name)), wide_(std::move(wide)), encoding_(encoding), recoder_(encoding) {}

  size_t Read(std::span<char> into) override {
    while (decoded_.empty()) {
      const size_t carried = undecoded_.size();
      undecoded_.resize(carried + kBlockBytes / 2);
      const size_t count = wide_->Read(std::span(undecoded_).subspan(carried));
      std::string_view rest(undecoded_.data(), carried + count);
      if (rest.empty()) return 0;
      if (count == 0 || !recoder_.Append(rest, decoded_)) {
        Fail(ErrorCode::kDataLoss, name_, " starts as ", encoding_,
             " text, but is damaged, truncated or not text");
      }
      undecoded_ = std::string(rest);
    }
    const size_t count = decoded_.copy(into.data(), into.size());
    decoded_.erase(0, count);
    return count;
  }
  double ShareRead() const override { return wide_->ShareRead(); }

 private:
  std::string name_;
  std::unique_ptr<ByteStream> wide_;
  const char* encoding_;
  Recoder recoder_;
  std::string undecoded_;
  std::string decoded_;
};

// Null for UTF-8 and other encodings of single bytes.
const char* WideEncoding(std::string_view start) {
  if (start.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (start.starts_with("\xff\xfe")) return "UTF-16LE";
  if (start.starts_with("\xfe\xff")) return "UTF-16BE";
  const auto ascii_at = [&](size_t parity) {
    for (size_t i = 0; i < start.size(); ++i) {
      if (i % 2 == parity ? start[i] < '\t' : start[i] != '\0') return false;
    }
    return start.size() >= 4;
  };
  if (ascii_at(0)) return "UTF-16LE";
  return ascii_at(1) ? "UTF-16BE" : nullptr;
}

void RefuseKnownBinaries(const std::string& name, std::string_view start) {
  constexpr std::array<std::pair<std::string_view, const char*>, 5> kKnown{
      {{"PAR1\x15", "a Parquet file"},
       {"ARROW1", "an Arrow file"},
       {"\x89HDF", "an HDF5 file"},
       {"\xd0\xcf\x11\xe0", "an Excel workbook"},
       {"SQLite f", "an SQLite database"}}};
  for (const auto& [magic, what] : kKnown) {
    Require(!start.starts_with(magic), name, " is ", what, "; save it as CSV or .npy first");
  }
}

uint32_t LineOf(std::string_view text, size_t position) {
  return static_cast<uint32_t>(std::ranges::count(text.substr(0, position), '\n'));
}

}  // namespace

TextReader::TextReader(const InputFile& file, Unpacker& unpacker, Cutter cutter)
    : stream_(unpacker.Open(file)), cutter_(std::move(cutter)) {
  const std::string start = unpacker.Start(file, 8);
  RefuseKnownBinaries(file.name, start);
  if (const char* encoding = WideEncoding(start)) {
    stream_ = std::make_unique<WideStream>(file.name, std::move(stream_), encoding);
  }
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  ReadMore(carried_, 4096);
  while (carried_.starts_with(kByteOrderMark)) carried_.erase(0, kByteOrderMark.size());
}

// CR LF and a lone CR become LF.
void TextReader::ReadMore(std::string& text, size_t bytes) {
  if (ended_) return;
  const size_t start = text.size();
  text.resize(start + bytes);
  size_t end = start;
  while (end < text.size() && !ended_) {
    const size_t count = stream_->Read(std::span(text).subspan(end));
    ended_ = count == 0;
    end += count;
  }
  size_t from = start;
  size_t to = start;
  while (from < end) {
    if (std::exchange(after_return_, false) && text[from] == '\n') ++from;
    const size_t stop = std::min(end, std::string_view(text.data(), end).find('\r', from));
    if (to != from) std::memmove(&text[to], &text[from], stop - from);
    to += stop - from;
    from = stop + 1;
    after_return_ = stop < end;
    if (after_return_) text[to++] = '\n';
  }
  text.resize(to);
}

void TextReader::SkipLines(int64_t lines) {
  size_t skipped = 0;
  while (lines > 0 && (skipped < carried_.size() || !ended_)) {
    skipped = carried_.find('\n', skipped) + 1;
    if (skipped > 0) {
      --lines;
    } else {
      carried_.clear();
      ReadMore(carried_, kBlockBytes);
    }
  }
  carried_.erase(0, skipped);
}

bool TextReader::Next(std::string& block) {
  block.assign(carried_);
  carried_.clear();
  while (true) {
    ReadMore(block, std::clamp(block.size(), kBlockBytes, kMaxLineBytes / 8));
    if (ended_) {
      if (!block.empty() && !block.ends_with('\n')) block += '\n';
      return !block.empty();
    }
    const auto* last = static_cast<const char*>(memrchr(block.data(), '\n', block.size()));
    size_t size = last != nullptr ? last - block.data() + 1 : 0;
    if (cutter_) size = cutter_(std::string_view(block).substr(0, size));
    if (size > 0) {
      carried_.assign(block, size);
      block.resize(size);
      return true;
    }
    if (block.size() > kMaxLineBytes) {
      throw LineFault{
          0,
          Text(last != nullptr ? ": a quote is not closed within" : ": it is longer than",
               " the limit of ", kMaxLineBytes >> 20, " MiB"),
          ErrorCode::kResourceExhausted};
    }
  }
}

void MakeUtf8(std::string& block) {
  if (const size_t zero = block.find('\0'); zero != std::string_view::npos) {
    throw LineFault{LineOf(block, zero), ": it has a NUL byte, so the file is damaged or not text"};
  }
  if (simdjson::validate_utf8(block)) return;
  Recoder recoder("WINDOWS-1252");
  std::string text;
  for (size_t begin = 0, end = 0; begin < block.size(); begin = end) {
    end = block.find('\n', begin) + 1;
    std::string_view line(&block[begin], end - begin);
    if (simdjson::validate_utf8(line)) {
      text += line;
    } else if (!recoder.Append(line, text)) {
      throw LineFault{LineOf(block, begin),
                      ": it is neither UTF-8 nor Windows-1252; save as UTF-8"};
    }
  }
  block = std::move(text);
}

std::string HeadOf(const InputFile& file, Unpacker& unpacker) {
  constexpr int64_t kFewestLines = 3;
  constexpr int64_t kEnoughLines = 100;
  constexpr size_t kEnoughBytes = size_t{4} << 20;
  TextReader reader(file, unpacker);
  std::string head;
  int64_t lines = 0;
  try {
    for (std::string block; lines < (head.size() < kEnoughBytes ? kEnoughLines : kFewestLines) &&
                            reader.Next(block);) {
      MakeUtf8(block);
      head += block;
      lines += LineOf(block, block.size());
    }
  } catch (const LineFault& fault) {
    FailAtLine(file.name, lines + 1, fault);
  }
  return head;
}

void FailAtLine(const std::string& file, int64_t first_line, const LineFault& fault) {
  Fail(fault.code, file, ", line ", first_line + fault.line, fault.text);
}

}  // namespace gannet::internal
