#pragma once

#include <optional>

#include "gannet/predictor.h"
#include "gannet/task.h"
#include "training/inference/inference.h"
#include "training/inference/table_writer.h"
#include "training/tasks/focus.h"

namespace gannet::internal {

// Throws if two of the files are one, or if one would be a file of a stored graph or of the run in
// the folder `run`, which may be empty.
void CheckOutputPaths(const PredictionFiles& files, const std::filesystem::path& run);

// Turns the pieces of an inference into the rows of the files of predictions, embeddings and
// attention weights. Its arguments must outlive it. Predictions that are ranked, or in the order of
// given nodes, are held in memory until the end.
class PredictionWriter {
 public:
  PredictionWriter(const PredictionFiles& files, const Graph& graph, const Task& task,
                   const Log& log);

  void Add(const LayerPiece& piece);
  void Finish();

 private:
  Row PredictionRow(RowField id, std::span<const float> outputs) const;
  void WritePredictions(std::span<const NodeId> nodes, const Array<float>& outputs);
  Array<int64_t> OrderOfHeldRows() const;

  const PredictionFiles& files_;
  const Graph& graph_;
  const Task& task_;
  std::optional<Focus> ranking_;
  Array<NodeId> held_nodes_;  // Ascending.
  Array<float> held_outputs_;
  Array<double> held_scores_;
  TableWriter predictions_;
  std::optional<TableWriter> embeddings_;
  std::optional<TableWriter> attention_;
};

}  // namespace gannet::internal
