#include "datasets/import/formats/csv/layout_detection.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/io/text_reader.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

constexpr size_t kMostRows = 1000;
constexpr size_t kFewestRows = 8;
constexpr size_t kMostCells = 100'000;
constexpr size_t kMostTitleRows = 30;
constexpr size_t kJudgedColumns = 64;
constexpr int kUsualName = 2;

// The head of a file, split in one way.
struct Reading {
  Reading(std::string_view head, Dialect given) : dialect(std::move(given)) {
    Records records(head, dialect);
    size_t cells = 0;
    try {
      while (rows.size() < (cells < kMostCells ? kMostRows : kFewestRows) && records.Next()) {
        if (IsFiller(records.cells())) continue;
        SampleRow row{
            {records.cells().begin(), records.cells().end()}, records.line(), records.next_line()};
        cells += row.cells.size();
        if (!records.comment()) {
          rows.push_back(std::move(row));
        } else if (rows.empty()) {
          last_comment = std::move(row);
        }
      }
    } catch (const LineFault& at) {
      fault = at;
    }
    std::map<size_t, size_t> widths;
    for (const SampleRow& row : Body()) ++widths[row.cells.size()];
    for (const auto& [size, count] : widths) {
      if (count >= agreeing) std::tie(width, agreeing) = std::pair(size, count);
    }
  }

  // Rows that are unlikely to be a title or the header.
  std::span<const SampleRow> Body() const {
    return std::span(rows).subspan(std::min(rows.size() / 2, kMostTitleRows));
  }
  std::span<const SampleRow> Top() const {
    return std::span(rows).first(std::min(rows.size(), kMostTitleRows));
  }

  Dialect dialect;
  std::vector<SampleRow> rows;
  SampleRow last_comment;  // Above the first row.
  std::optional<LineFault> fault;
  size_t width = 0;
  size_t agreeing = 0;
};

int NameScore(const SampleRow& row, TableKind kind) {
  std::map<Role, int> strengths;
  for (size_t i = 0; i < row.cells.size(); ++i) {
    if (i >= kJudgedColumns && i + kJudgedColumns < row.cells.size()) continue;
    const NameMeaning meaning = MeaningOf(row.cells[i], kind);
    strengths[meaning.role] = std::max(strengths[meaning.role], meaning.strength);
  }
  int score = 0;
  for (const auto& [role, strength] : strengths) score += strength;
  return score;
}

// Larger is likelier; nothing if this separator does not make a table.
std::optional<std::tuple<int, size_t, bool>> Likelihood(const Reading& reading, TableKind kind) {
  size_t split = 0;
  bool numeric = true;
  for (const SampleRow& row : reading.Body()) {
    // In "1, 2" the blank is not the separator.
    split += row.cells.size() > 1 && !row[0].ends_with(',') && !row[0].ends_with(';');
    for (size_t i = 0; numeric && i < std::min(row.cells.size(), kJudgedColumns); ++i) {
      numeric = KindOf(row[i]) <= CellKind::kNumber;
    }
  }
  if (split == 0 || 2 * split < reading.Body().size()) return std::nullopt;
  int names = 0;
  for (const SampleRow& row : reading.Top()) {
    if (row.cells.size() >= std::max<size_t>(2, reading.width - 1)) {
      names = std::max(names, NameScore(row, kind));
    }
  }
  return std::tuple(names >= kUsualName ? names : 0, reading.width > 1 ? reading.agreeing : 0,
                    numeric);
}

Reading Read(std::string_view head, const SampleRequest& request, std::optional<char> separator) {
  const std::string comments = request.text.comments.value_or(Dialect().comments);
  Reading best(head, {separator.value_or(Dialect::kOneColumn), comments});
  if (separator) return best;
  // A column named "label" may have values such as "New York".
  std::tuple<int, size_t, bool> most{0, 0, false};
  const bool named = !best.rows.empty() && request.kind != TableKind::kEdges &&
                     NameScore(best.rows[0], request.kind) >= kUsualName &&
                     best.rows[0][0].find_first_of(",;\t|") == std::string_view::npos;
  bool found = named;
  if (named) most = {kUsualName, SIZE_MAX, true};
  for (const char candidate : {'\t', ';', '|', ',', Dialect::kBlanks}) {
    Reading reading(head, {candidate, comments});
    const auto likelihood = Likelihood(reading, request.kind);
    if (likelihood && (!found || *likelihood > most)) {
      found = true;
      most = *likelihood;
      best = std::move(reading);
    }
  }
  return best;
}

// Finds the header, among rows that may begin with a title.
class HeaderFinder {
 public:
  HeaderFinder(const Reading& reading, const SampleRequest& request)
      : reading_(reading), rows_(reading.rows), request_(request) {
    for (size_t i = 0; i < std::min(reading.width, kJudgedColumns); ++i) {
      const Profile profile(reading.Body(), i);
      if (profile.numeric() || profile.kind == CellKind::kDate) typed_.push_back(i);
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
    while (first + 1 < reading_.Top().size() && IsTitle(first)) ++first;
    const bool header = told ? *told : IsHeader(first);
    return {first + (header ? 1 : 0), header};
  }

 private:
  size_t TypedCells(const SampleRow& row, bool as_text) const {
    return std::ranges::count_if(typed_, [&](size_t column) {
      const CellKind kind = KindOf(row[column]);
      return kind != CellKind::kMissing && (kind == CellKind::kText) == as_text;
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
      return std::ranges::all_of(reading_.Body(), [](const SampleRow& below) {
        return below[0].empty() || below[0].find_first_of(".e") != std::string_view::npos;
      });
    };
    return request_.kind == TableKind::kFeatures && count == row.cells.size() &&
           (count > 3 || (count > 1 && floats()));
  }

  std::optional<size_t> ByNames() const {
    std::optional<size_t> found;
    int most = 0;
    for (size_t i = 0; i < reading_.Top().size(); ++i) {
      const SampleRow& row = rows_[i];
      const size_t numbers = IsNumbered(row) ? 0 : TypedCells(row, false);
      if (numbers > 0 && numbers == typed_.size() && row.cells.size() == reading_.width) break;
      // In a table of text, one word that happens to be a usual name proves little.
      const bool text = typed_.empty() && (i > 0 || request_.kind == TableKind::kEdges);
      const int score = NameScore(row, request_.kind);
      if (numbers == 0 && score > most && score >= (text ? 2 : 1) * kUsualName &&
          row.cells.size() >= std::min<size_t>(2, reading_.width)) {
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
      return filled == 1 && reading_.width > 1 && row[0].find(' ') != std::string_view::npos;
    }
    if (TypedCells(row, true) == 0 && filled > 1) return false;
    if (KindOf(row[0]) != CellKind::kText) return false;
    const bool header_follows =
        TypedCells(rows_[index + 1], false) == 0 && TypedCells(rows_[index + 1], true) > 0;
    return row.cells.size() != reading_.width || (filled == 1 && reading_.width > 1) ||
           (header_follows && filled < reading_.width);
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
    if (request_.is_node && reading_.width > 1) {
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

  const Reading& reading_;
  const std::vector<SampleRow>& rows_;
  const SampleRequest& request_;
  std::vector<size_t> typed_;  // The columns of numbers or dates.
};

// SNAP and numpy.savetxt write the header as a comment.
std::vector<std::string> HeaderInComment(const Reading& reading, TableKind kind) {
  SampleRow row = reading.last_comment;
  if (row.cells.empty()) return {};
  const size_t text = std::min(row[0].find_first_not_of(reading.dialect.comments), row[0].size());
  row.cells[0] = Trim(row[0].substr(text));
  if (row[0].empty()) row.cells.erase(row.cells.begin());
  const bool fits =
      row.cells.size() == reading.width && NameScore(row, kind) >= kUsualName &&
      std::ranges::none_of(row.cells, [](const auto& cell) { return cell.ends_with(':'); });
  return fits ? row.cells : std::vector<std::string>();
}

}  // namespace

bool IsFiller(std::span<const std::string_view> cells) {
  if (cells.size() == 1 && cells[0].empty()) return false;  // It is "", a missing value.
  if (cells.size() == 1 && cells[0].starts_with("```")) return true;
  return std::ranges::all_of(cells, [](std::string_view cell) {
    return cell.empty() || (cell.size() > 2 && cell.find_first_not_of("-=+:") == cell.npos);
  });
}

Sample TakeSample(std::string_view head, const SampleRequest& request) {
  Sample sample;
  std::optional<char> separator = request.text.separator;
  const bool matrix_market =
      absl::StartsWithIgnoreCase(std::string(head.substr(0, 14)), "%%MatrixMarket");
  int64_t skipped = request.text.skip_lines.value_or(0);
  if (head.starts_with("sep=") && head.size() > 5 && head[5] == '\n') {  // Excel's hint.
    separator = separator.value_or(head[4]);
    skipped = std::max<int64_t>(skipped, 1);
  }
  // Blank lines take the place of the skipped ones, so that the rest keep their numbers.
  int64_t lines = 0;
  for (; lines < skipped && !head.empty(); ++lines) head.remove_prefix(head.find('\n') + 1);
  Reading reading = Read(std::string(lines, '\n').append(head), request, separator);
  sample.dialect = reading.dialect;
  sample.skip_lines = skipped;
  if (reading.rows.empty() && reading.fault) FailAtLine(request.file, 1, *reading.fault);
  if (reading.rows.empty()) return sample;

  // Matrix Market's first row is the matrix's size.
  const auto [above, header] =
      matrix_market ? std::pair<size_t, bool>(1, false) : HeaderFinder(reading, request).Find();
  if (header) {
    sample.header = reading.rows[above - 1].cells;
  } else if (request.text.header != false) {
    sample.header = HeaderInComment(reading, request.kind);
    if (!sample.header.empty()) sample.skip_lines = reading.last_comment.next_line;
  }
  if (above > 0) sample.skip_lines = reading.rows[above - 1].next_line;
  sample.title_rows = static_cast<int64_t>(above) - (header ? 1 : 0);
  sample.width = header ? sample.header.size() : reading.width;
  sample.rows.assign(std::make_move_iterator(reading.rows.begin() + static_cast<ptrdiff_t>(above)),
                     std::make_move_iterator(reading.rows.end()));
  return sample;
}

}  // namespace gannet::internal
