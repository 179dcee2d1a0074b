// Finds where a file's data starts, and whether the row above it is a header. Usual names decide
// first, then text above numbers, and last whether the first row is like the others.

#include "datasets/import/formats/csv/layout_detection.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/csv/separator_detection.h"
#include "datasets/import/io/text_reader.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

// Finds the header, among rows that may begin with a title.
class HeaderFinder {
 public:
  HeaderFinder(const TrialSplit& split, const LayoutRequest& request)
      : split_(split), rows_(split.rows), request_(request) {
    for (size_t i = 0; i < std::min(split.width, kJudgedColumns); ++i) {
      const ColumnType type = InferType(split.Body(), i);
      if (type.numeric() || type.kind == ValueKind::kDate) typed_.push_back(i);
    }
  }

  // The number of rows above the data, and whether the last of them is the header.
  std::pair<size_t, bool> Find() const {
    const std::optional<bool> told = request_.text.header;
    if (told && request_.text.skip_lines) return {*told ? 1 : 0, *told};
    if (const std::optional<size_t> row = told != false ? ByNames() : std::nullopt) {
      return {*row + 1, true};
    }
    size_t first = 0;
    while (first + 1 < split_.Top().size() && IsTitle(first)) ++first;
    const bool header = told ? *told : IsHeader(first);
    return {first + (header ? 1 : 0), header};
  }

 private:
  size_t TypedCells(const SampleRow& row, bool as_text) const {
    return std::ranges::count_if(typed_, [&](size_t column) {
      const ValueKind kind = KindOf(row[column]);
      return kind != ValueKind::kMissing && (kind == ValueKind::kText) == as_text;
    });
  }

  // pandas names columns 0, 1, 2 and so on, perhaps after the index or other columns.
  bool IsNumbered(const SampleRow& row) const {
    size_t at = 0;
    while (at < row.cells.size() && !ParseInteger(row[at])) ++at;
    size_t count = 0;
    while (row[at + count] == std::to_string(count)) ++count;
    if (at > 0)
      return count >= (row[0].empty() ? 1 : 2) && TypedCells(row, false) <= count &&
             (row[0].empty() || TypedCells(row, true) > 0 || NameScore(row, request_.kind) > 0);
    // It gives every float a point, so a bare 0 above those is no value of that column.
    const auto floats = [&] {
      return std::ranges::all_of(split_.Body(), [](const SampleRow& below) {
        return below[0].empty() || below[0].find_first_of(".e") != std::string_view::npos;
      });
    };
    return request_.kind == TableKind::kFeatures && count == row.cells.size() &&
           (count > 3 || (count > 1 && floats()));
  }

  std::optional<size_t> ByNames() const {
    std::optional<size_t> found;
    int most = 0;
    for (size_t i = 0; i < split_.Top().size(); ++i) {
      const SampleRow& row = rows_[i];
      const size_t numbers = IsNumbered(row) ? 0 : TypedCells(row, false);
      if (numbers > 0 && numbers == typed_.size() && row.cells.size() == split_.width) break;
      // In a table of text, one word that happens to be a usual name proves little.
      const bool text = typed_.empty() && (i > 0 || request_.kind == TableKind::kEdges);
      const int score = NameScore(row, request_.kind);
      if (numbers == 0 && score > most && score >= (text ? 2 : 1) * kUsualName &&
          row.cells.size() >= std::min<size_t>(2, split_.width)) {
        found = i;
        most = score;
      }
    }
    return found;
  }

  bool IsTitle(size_t index) const {
    const SampleRow& row = rows_[index];
    if (request_.text.skip_lines || IsNumbered(row)) return false;
    const size_t filled = row.cells.size() - std::ranges::count(row.cells, "");
    if (typed_.empty()) {
      return filled == 1 && split_.width > 1 && row[0].find(' ') != std::string_view::npos;
    }
    if (TypedCells(row, true) == 0 && filled > 1) return false;
    if (KindOf(row[0]) != ValueKind::kText) return false;
    const bool header_follows =
        TypedCells(rows_[index + 1], false) == 0 && TypedCells(rows_[index + 1], true) > 0;
    return row.cells.size() != split_.width || (filled == 1 && split_.width > 1) ||
           (header_follows && filled < split_.width);
  }

  bool IsHeader(size_t index) const {
    const SampleRow& row = rows_[index];
    if (IsNumbered(row)) return true;
    if (rows_.size() == index + 1) return NameScore(row, request_.kind) >= kUsualName;
    if (!typed_.empty()) return TypedCells(row, false) == 0 && TypedCells(row, true) > 0;
    if (const std::optional<bool> header = AmongText(index)) return *header;
    const std::string table(kTableNames[request_.kind]);
    Fail(ErrorCode::kInvalidArgument, request_.file, ", line ", row.line + 1,
         ", column 1: ", Quoted(row[0]), " could be a column's name or a value; pass --header ",
         table, "=yes or --header ", table, "=no");
  }

  // Where every column is text, the first row is data if it is like the others.
  std::optional<bool> AmongText(size_t index) const {
    const SampleRow& row = rows_[index];
    const std::span<const SampleRow> rest = std::span(rows_).subspan(index + 1);
    const size_t ids = request_.kind == TableKind::kEdges ? 2 : 1;
    const auto odd = [](std::string_view cell) {
      return std::ranges::any_of(
          cell, [](char c) { return absl::ascii_isdigit(c) || c == '@' || c == '/'; });
    };
    if (request_.is_node && (split_.width > 1 || ids == 1)) {
      if (request_.is_node(row[0]) || (ids == 2 && request_.is_node(row[1]))) return false;
      if (request_.is_node(rest[0][0])) return true;
    }
    for (const SampleRow& other : rest) {
      for (size_t i = 0; i < std::min(row.cells.size(), kJudgedColumns); ++i) {
        if (!row[i].empty() && (row[i] == other[i] || (i < ids && row[i] == other[ids - 1 - i]))) {
          return false;
        }
      }
    }
    if (NameScore(row, request_.kind) >= kUsualName) return true;
    if (std::ranges::all_of(rest, [&](const SampleRow& other) { return odd(other[0]); })) {
      return !odd(row[0]);
    }
    return std::nullopt;
  }

  const TrialSplit& split_;
  const std::vector<SampleRow>& rows_;
  const LayoutRequest& request_;
  std::vector<size_t> typed_;  // The columns of numbers or dates.
};

// SNAP and numpy.savetxt write the header as a comment.
std::vector<std::string> HeaderInComment(const TrialSplit& split, TableKind kind) {
  SampleRow row = split.last_comment;
  if (row.cells.empty()) return {};
  const size_t text = std::min(row[0].find_first_not_of(split.dialect.comments), row[0].size());
  row.cells[0] = Trim(row[0].substr(text));
  if (row[0].empty()) row.cells.erase(row.cells.begin());
  const bool fits =
      row.cells.size() == split.width && NameScore(row, kind) >= kUsualName &&
      std::ranges::none_of(row.cells, [](const auto& cell) { return cell.ends_with(':'); });
  return fits ? row.cells : std::vector<std::string>();
}

}  // namespace

CsvLayout DetectLayout(std::string_view head, const LayoutRequest& request) {
  CsvLayout layout;
  std::optional<char> separator = request.text.separator;
  int64_t skipped = request.text.skip_lines.value_or(0);
  if (head.starts_with("sep=") && head.size() > 5 && head[5] == '\n') {  // Excel's hint.
    separator = separator.value_or(head[4]);
    skipped = std::max<int64_t>(skipped, 1);
  }
  // Blank lines take the place of the skipped ones, so that the rest keep their numbers.
  int64_t lines = 0;
  for (; lines < skipped && !head.empty(); ++lines) head.remove_prefix(head.find('\n') + 1);
  TrialSplit split = LikeliestSplit(std::string(lines, '\n').append(head), request, separator);
  layout.dialect = split.dialect;
  layout.skip_lines = skipped;
  if (split.rows.empty() && split.fault) FailAtLine(request.file, 1, *split.fault);
  if (split.rows.empty()) return layout;

  const auto [above, header] = HeaderFinder(split, request).Find();
  if (header) {
    layout.header = split.rows[above - 1].cells;
  } else if (request.text.header != false) {
    layout.header = HeaderInComment(split, request.kind);
    if (!layout.header.empty()) layout.skip_lines = split.last_comment.next_line;
  }
  if (above > 0) layout.skip_lines = split.rows[above - 1].next_line;
  layout.title_rows = static_cast<int64_t>(above) - (header ? 1 : 0);
  layout.width = header ? layout.header.size() : split.width;
  layout.rows.assign(std::make_move_iterator(split.rows.begin() + static_cast<ptrdiff_t>(above)),
                     std::make_move_iterator(split.rows.end()));
  return layout;
}

}  // namespace gannet::internal
