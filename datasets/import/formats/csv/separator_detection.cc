#include "datasets/import/formats/csv/separator_detection.h"

#include <map>
#include <tuple>

#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

// The size of the sample.
constexpr size_t kMostRows = 1000;
constexpr size_t kFewestRows = 8;
constexpr size_t kMostCells = 100'000;

// Larger is likelier; nothing if this separator does not make a table.
std::optional<std::tuple<int, size_t, bool>> Likelihood(const TrialSplit& split, TableKind kind) {
  size_t divided = 0;
  bool numeric = true;
  for (const SampleRow& row : split.Body()) {
    // In "1, 2" the blank is not the separator.
    divided += row.cells.size() > 1 && !row[0].ends_with(',') && !row[0].ends_with(';');
    for (size_t i = 0; numeric && i < std::min(row.cells.size(), kJudgedColumns); ++i) {
      numeric = KindOf(row[i]) <= ValueKind::kNumber;
    }
  }
  if (divided == 0 || 2 * divided < split.Body().size()) return std::nullopt;
  int names = 0;
  for (const SampleRow& row : split.Top()) {
    if (row.cells.size() >= std::max<size_t>(2, split.width - 1)) {
      names = std::max(names, NameScore(row, kind));
    }
  }
  return std::tuple(names >= kUsualName ? names : 0, split.width > 1 ? split.agreeing : 0, numeric);
}

}  // namespace

TrialSplit::TrialSplit(std::string_view head, Dialect given) : dialect(std::move(given)) {
  Tokenizer tokenizer(head, dialect);
  size_t cells = 0;
  try {
    while (rows.size() < (cells < kMostCells ? kMostRows : kFewestRows) && tokenizer.Next()) {
      if (IsFiller(tokenizer.cells())) continue;
      SampleRow row{{tokenizer.cells().begin(), tokenizer.cells().end()},
                    tokenizer.line(),
                    tokenizer.next_line()};
      cells += row.cells.size();
      if (!tokenizer.comment()) {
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
    if (count < agreeing) continue;
    width = size;
    agreeing = count;
  }
}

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

TrialSplit LikeliestSplit(std::string_view head, const LayoutRequest& request,
                          std::optional<char> separator) {
  const std::string comments = request.text.comments.value_or(Dialect().comments);
  TrialSplit best(head, {separator.value_or(Dialect::kOneColumn), comments});
  if (separator) return best;
  // A column named "label" may have values such as "New York".
  std::tuple<int, size_t, bool> most{0, 0, false};
  const bool named = !best.rows.empty() && request.kind != TableKind::kEdges &&
                     NameScore(best.rows[0], request.kind) >= kUsualName &&
                     best.rows[0][0].find_first_of(",;\t|") == std::string_view::npos;
  bool found = named;
  if (named) most = {kUsualName, SIZE_MAX, true};
  std::optional<LineFault> too_wide;
  for (const char candidate : {'\t', ';', '|', ',', Dialect::kBlanks}) {
    TrialSplit split(head, {candidate, comments});
    if (split.fault && split.fault->code == ErrorCode::kResourceExhausted) too_wide = split.fault;
    const auto likelihood = Likelihood(split, request.kind);
    if (likelihood && (!found || *likelihood > most)) {
      found = true;
      most = *likelihood;
      best = std::move(split);
    }
  }
  // The separator that would have made a table of it ran into the limit on columns.
  if (too_wide && best.dialect.separator == Dialect::kOneColumn) {
    FailAtLine(request.file, 1, *too_wide);
  }
  return best;
}

}  // namespace gannet::internal
