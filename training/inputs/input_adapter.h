#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gannet/gat_query.h"
#include "training/settings/config.h"

// A model meets other graphs than the one that it was trained on. These make their numbers mean
// what it learned, or refuse them with kFailedPrecondition.
namespace gannet::internal {

// From one graph's columns and scaling of a feature to another's.
class Rescaler {
 public:
  Rescaler() = default;
  // `what` is a plural for messages.
  Rescaler(const char* what, const FeatureInfo& given, const FeatureInfo& wanted);

  int64_t width() const { return width_; }  // Of the rows that Apply leaves.
  // Otherwise the rows must be dense.
  bool KeepsZeros() const;

  void Apply(Array<float>& rows) const;
  void Apply(SparseRows& rows) const;

 private:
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
};

class InputAdapter {
 public:
  InputAdapter(const TrainConfig& config, const Graph& graph);

  FeatureForm form() const { return form_; }  // In which to read the node features.
  void AdaptNodes(Batch& batch) const;
  void AdaptEdges(Batch& batch) const;

 private:
  Rescaler nodes_;
  Rescaler edges_;
  FeatureForm form_;
};

// Matches classes by name.
class LabelAdapter {
 public:
  LabelAdapter(const TrainConfig& config, const Graph& graph);

  // From rows of the graph's label to rows of the model's.
  Array<int64_t> Adapted(Array<int64_t> labels) const;

 private:
  std::vector<int64_t> classes_;  // The model's, for each of the graph's. Empty if they are equal.
  int64_t width_;
};

}  // namespace gannet::internal
