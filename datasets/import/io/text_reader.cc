#include "datasets/import/io/text_reader.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "datasets/import/io/encoding.h"

namespace gannet::internal {
namespace {

constexpr size_t kBytesOfARead = size_t{512} << 10;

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
    : stream_(OpenAsUtf8(file, unpacker)), cutter_(std::move(cutter)) {
  RefuseKnownBinaries(file.name, unpacker.Start(file, 8));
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
      ReadMore(carried_, kBytesOfARead);
    }
  }
  carried_.erase(0, skipped);
}

bool TextReader::Next(std::string& block) {
  block.assign(carried_);
  carried_.clear();
  while (true) {
    ReadMore(block, std::clamp(block.size(), kBytesOfARead, kMaxLineBytes / 8));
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

void CheckUtf8(std::string_view block) {
  if (block.find('\0') == std::string_view::npos && simdjson::validate_utf8(block)) return;
  for (uint32_t line = 0; !block.empty(); ++line) {
    const std::string_view text = block.substr(0, block.find('\n'));
    if (text.find('\0') != std::string_view::npos) {
      throw LineFault{line,
                      ": it has a NUL byte, so the file is damaged or not text; if it is UTF-16 "
                      "without a byte order mark, pass --encoding utf-16le or --encoding utf-16be"};
    }
    if (!simdjson::validate_utf8(text)) {
      throw LineFault{line,
                      ": it is not valid UTF-8; pass --encoding with the name of the encoding that "
                      "the file was saved in"};
    }
    block.remove_prefix(std::min(text.size() + 1, block.size()));
  }
}

std::string StartOfText(const InputFile& file, Unpacker& unpacker) {
  return std::string(TextReader(file, unpacker).Peek());
}

std::string WholeText(const InputFile& file, Unpacker& unpacker, size_t most_bytes) {
  TextReader reader(file, unpacker);
  std::string text;
  try {
    for (std::string block; reader.Next(block); text += block) {
      CheckUtf8(block);
      if (text.size() + block.size() <= most_bytes) continue;
      Fail(ErrorCode::kResourceExhausted, file.name, " is larger than the limit of ",
           most_bytes >> 20, " MiB for such a file");
    }
  } catch (const LineFault& fault) {
    FailAtLine(file.name, LineOf(text, text.size()) + 1, fault);
  }
  return text;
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
      CheckUtf8(block);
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
