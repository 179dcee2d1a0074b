#pragma once

#include "gannet/predictor.h"
#include "training/inference/inference.h"

namespace gannet::internal {

// Calls `outputs` on one batch of nodes after another, with the model in evaluation mode. Each
// batch is a piece of the last layer, without inputs or attention. The model must outlive the
// result.
Inference ByBatch(Graph graph, torch::nn::Module& model, Predictor::OutputFunction outputs,
                  int64_t batch_size);

}  // namespace gannet::internal
