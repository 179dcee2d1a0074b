#include "datasets/import/formats/csv/tokenizer.h"

#include <algorithm>

#include "base/fail.h"
#include "datasets/import/io/text_reader.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/schema.h"

namespace gannet::internal {
namespace {

// The quote that closes a cell, in text that starts within it.
size_t ClosingQuote(std::string_view text, size_t from) {
  size_t quote = text.find('"', from);
  while (quote != std::string_view::npos && text[quote + 1] == '"')
    quote = text.find('"', quote + 2);
  return quote;
}

}  // namespace

bool Tokenizer::Next() {
  cells_.clear();
  while (at_ != end_ && cells_.empty()) {
    line_ = next_line_;
    ReadLine();
    ++at_;
    ++next_line_;
  }
  return !cells_.empty();
}

void Tokenizer::SkipBlanks() {
  while (*at_ == ' ' || (*at_ == '\t' && dialect_.separator != '\t')) ++at_;
}

void Tokenizer::ReadLine() {
  SkipBlanks();
  if (*at_ == '\n') return;
  comment_ = (*at_ < '0' || *at_ > '9') && dialect_.comments.find(*at_) != std::string_view::npos;
  brackets_ = true;
  while (true) {
    cells_.push_back(ReadCell());
    if (*at_ == '\n') return;
    if (cells_.size() >= kMaxColumns) {
      throw LineFault{line_, Text(": it has more than the limit of ", kMaxColumns, " columns"),
                      ErrorCode::kResourceExhausted};
    }
    if (dialect_.separator != Dialect::kBlanks) ++at_;
    SkipBlanks();
    if (dialect_.separator != Dialect::kBlanks) continue;
    if (*at_ == '#' && at_[1] == ' ' && dialect_.comments.find('#') != std::string_view::npos &&
        !comment_) {
      at_ = std::find(at_, end_, '\n');
    }
    if (*at_ == '\n') return;
  }
}

std::string_view Tokenizer::ReadCell() {
  const char* const begin = at_;
  if (*at_ == '"' && !comment_) return ReadQuoted();
  if ((*at_ == '[' || *at_ == '{') && brackets_) at_ = BracketEnd();
  const char* at = at_;
  const char separator = dialect_.separator;
  const char other = separator == Dialect::kBlanks ? '\t' : separator;
  while (*at != separator && *at != '\n' && *at != other) ++at;
  at_ = at;
  return at != begin && IsPlain(*begin) && IsPlain(at[-1]) ? std::string_view(begin, at)
                                                           : Trim({begin, at});
}

// Just past the matching bracket if the cell ends there, and otherwise where the cell starts.
const char* Tokenizer::BracketEnd() {
  const char open = *at_;
  const char close = open == '[' ? ']' : '}';
  int64_t depth = 0;
  for (const char* at = at_; *at != '\n'; ++at) {
    depth += static_cast<int>(*at == open) - static_cast<int>(*at == close);
    if (depth > 0) continue;
    if (at[1] == '\n' || at[1] == ' ' || IsSeparator(at[1])) return at + 1;
    break;
  }
  brackets_ = false;
  return at_;
}

std::string_view Tokenizer::ReadQuoted() {
  const auto fault = [&](const char* cause) {
    return LineFault{line_, Text(", column ", cells_.size() + 1, ": ", cause)};
  };
  const std::string_view rest(at_, end_);
  const size_t quote = ClosingQuote(rest, 1);
  if (quote == std::string_view::npos) throw fault("its opening quote is never closed");
  std::string_view cell = rest.substr(1, quote - 1);
  next_line_ += static_cast<uint32_t>(std::ranges::count(cell, '\n'));
  at_ += quote + 1;
  if (dialect_.separator != Dialect::kBlanks) SkipBlanks();
  if (*at_ != '\n' && !IsSeparator(*at_)) {
    throw fault("text follows its closing quote; a quote inside a quoted cell is written twice");
  }
  if (cell.find('"') != std::string_view::npos) {
    std::string& plain = unescaped_.emplace_back();
    for (size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) plain += cell[i];
    cell = plain;
  }
  return Trim(cell);
}

bool IsFiller(std::span<const std::string_view> cells) {
  if (cells.size() == 1 && cells[0].empty()) return false;  // It is "", a missing value.
  if (cells.size() == 1 && cells[0].starts_with("```")) return true;
  return std::ranges::all_of(cells, [](std::string_view cell) {
    return cell.empty() || (cell.size() > 2 && cell.find_first_not_of("-=+:") == cell.npos);
  });
}

size_t WholeRecords(std::string_view text, const Dialect& dialect) {
  size_t record = 0;   // Where the record of the quote starts.
  size_t scanned = 0;  // Outside any quotes.
  for (size_t quote = text.find('"'); quote != std::string_view::npos;
       quote = text.find('"', scanned)) {
    const std::string_view between = text.substr(scanned, quote - scanned);
    if (const size_t end = between.rfind('\n'); end != std::string_view::npos)
      record = scanned + end + 1;
    const size_t before = between.find_last_not_of(dialect.separator == '\t' ? " " : " \t");
    const bool opens = (before == std::string_view::npos
                            ? scanned == 0
                            : between[before] == '\n' || between[before] == dialect.separator) ||
                       (dialect.separator == Dialect::kBlanks && before + 1 != between.size());
    if (dialect.comments.find(text[text.find_first_not_of(' ', record)]) !=
        std::string_view::npos) {
      scanned = text.find('\n', quote);
    } else if (!opens) {
      scanned = quote + 1;
    } else if (const size_t close = ClosingQuote(text, quote + 1);
               close != std::string_view::npos) {
      scanned = close + 1;
    } else {
      return record;
    }
  }
  return text.size();
}

}  // namespace gannet::internal
