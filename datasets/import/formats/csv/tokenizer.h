#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gannet::internal {

struct Dialect {
  static constexpr char kBlanks = ' ';
  static constexpr char kOneColumn = '\n';

  char separator = ',';
  std::string comments = "#%";
};

// Splits delimited text, which ends in '\n', into cells. A cell may be in double quotes, and then
// span lines, or in brackets. Lines without any cell are skipped.
class Tokenizer {
 public:
  Tokenizer(std::string_view text, const Dialect& dialect)
      : at_(text.data()), end_(text.data() + text.size()), dialect_(dialect) {}

  // Returns false at the end. Throws LineFault.
  bool Next();

  // Trimmed. For a comment, those of the line with its mark, where quotes mean nothing. The text of
  // a cell is valid as long as the tokenizer is.
  const std::vector<std::string_view>& cells() const { return cells_; }
  bool comment() const { return comment_; }
  uint32_t line() const { return line_; }            // Where the record starts, from 0.
  uint32_t next_line() const { return next_line_; }  // At the end, the number of lines.

 private:
  bool IsSeparator(char c) const {
    return c == dialect_.separator || (dialect_.separator == Dialect::kBlanks && c == '\t');
  }
  void SkipBlanks();
  void ReadLine();
  std::string_view ReadCell();
  std::string_view ReadQuoted();
  const char* BracketEnd();

  const char* at_;
  const char* end_;
  const Dialect& dialect_;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;
  bool comment_ = false;
  bool brackets_ = true;  // False for the rest of a line, once one has not closed.
  uint32_t line_ = 0;
  uint32_t next_line_ = 0;
};

// Whether a row has only empty cells, or is a rule such as "-----" or "```".
bool IsFiller(std::span<const std::string_view> cells);

// A TextReader::Cutter: the length of the lines up to a quote that they leave open.
size_t WholeRecords(std::string_view text, const Dialect& dialect);

}  // namespace gannet::internal
