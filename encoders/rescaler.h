#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gannet/features.h"
#include "gannet/graph_info.h"

namespace gannet::internal {

// From one graph's columns and scaling of a feature to another's. A missing number, which
// Apply takes as NaN, becomes 0 in the new scaling, as it was in training.
class Rescaler {
 public:
  Rescaler() = default;
  // `what` is a plural for messages.
  Rescaler(const char* what, const FeatureInfo& given, const FeatureInfo& wanted);

  // Of the rows that Apply makes of rows so wide.
  int64_t WidthOf(int64_t given) const { return sources_.empty() ? given : width_; }
  // Otherwise the rows must be dense.
  bool KeepsZeros() const;

  void Apply(Array<float>& rows) const;
  void Apply(SparseRows& rows) const;

 private:
  bool ChangesValues() const { return !factors_.empty() || normalize_ || missing_; }
  Array<float> Reordered(const Array<float>& rows) const;
  SparseRows Reordered(const SparseRows& rows) const;
  template <class ColumnOf>
  void ApplyToRow(std::span<float> row, const ColumnOf& column_of) const;

  int64_t given_width_ = 1;
  int64_t width_ = 1;
  std::vector<int64_t> sources_;  // As MatchColumns gives them.
  std::vector<int64_t> places_;   // The inverse, with -1 for a number that is left out.
  std::vector<double> factors_;   // Empty, or for each column, like `shifts_`.
  std::vector<double> shifts_;
  bool normalize_ = false;
  bool missing_ = false;
};

}  // namespace gannet::internal
