#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "datasets/import/formats/csv/layout_detection.h"
#include "datasets/import/io/text_reader.h"

namespace gannet::internal {

inline constexpr size_t kMostTitleRows = 30;
// Of a wide table, only so many columns are looked at.
inline constexpr size_t kJudgedColumns = 64;

// The head of a file, split in one way.
struct TrialSplit {
  TrialSplit(std::string_view head, Dialect given);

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
  size_t width = 0;     // The commonest number of cells in the body.
  size_t agreeing = 0;  // The rows that have that many.
};

// How much a row looks like a header, by the names in it.
int NameScore(const SampleRow& row, TableKind kind);

// Splits at `separator` or, without one, at each usual separator, and keeps the likeliest table.
TrialSplit LikeliestSplit(std::string_view head, const LayoutRequest& request,
                          std::optional<char> separator);

}  // namespace gannet::internal
