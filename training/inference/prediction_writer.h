#pragma once

#include <optional>

#include "gannet/predictor.h"
#include "gannet/task.h"
#include "training/inference/inference.h"
#include "training/inference/table_writer.h"

namespace gannet::internal {

// Throws if two of the files are one, or if one would be a file of a stored graph or of the run in
// the folder `run`, which may be empty.
void CheckOutputPaths(const PredictionFiles& files, const std::filesystem::path& run);

// Turns the pieces of an inference into the rows of the files of predictions, embeddings and
// attention weights. Its arguments must outlive it.
class PredictionWriter {
 public:
  PredictionWriter(const PredictionFiles& files, const Graph& graph, const Task& task,
                   const Log& log);

  void Add(const LayerPiece& piece);
  void Finish();

 private:
  Row PredictionRow(RowField id, std::span<const float> outputs) const;

  const PredictionFiles& files_;
  const Graph& graph_;
  const Task& task_;
  TableWriter predictions_;
  std::optional<TableWriter> embeddings_;
  std::optional<TableWriter> attention_;
};

}  // namespace gannet::internal
