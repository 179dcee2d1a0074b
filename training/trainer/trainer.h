#pragma once

#include <string>

#include "gannet/fit.h"
#include "training/inference/layerwise.h"
#include "training/trainer/saved_run.h"

// The built-in models as node classifiers, on the public training interface.
namespace gannet::internal {

// The config fills in its part of the options: epochs, batches, Adam and the run's settings.
FitResult Train(const Graph& graph, const TrainConfig& config, const Workers& workers,
                FitOptions options);

// Whether the run was trained on a graph of this content.
bool IsOwnGraph(const SavedRun& run, const Graph& graph, const Workers& workers);

// The run's model, for InferByLayer. It throws if the model would misread the graph.
LayerFunction LoadLayers(const SavedRun& run, const Graph& graph, const Workers& workers);

struct Evaluation {
  Score score;
  bool on_training_nodes = false;  // There were no others, since the run trained on every label.
  int64_t left_out = 0;            // The split's nodes that the run trained on.
};

Evaluation EvaluateRun(const SavedRun& run, const Graph& graph, const std::string& split,
                       const Workers& workers);

}  // namespace gannet::internal
