#pragma once

#include "training/inference/inference.h"

namespace gannet::internal {

// Runs an inference of one split on the options' workers, and gives worker 0 the last layer's
// pieces of them all, in order. They have their rows, outputs and inputs, and no attention.
void InferTogether(const Inference& inference, const InferenceOptions& options,
                   const TakePiece& take);

}  // namespace gannet::internal
