#pragma once

#include <functional>
#include <optional>

#include "gannet/fit.h"
#include "training/metrics/tally.h"

namespace gannet::internal {

void AddToTally(const Loss& loss, Tally& tally);

// Evaluate, given up on every worker, with no result, once `interrupted` is true on any.
std::optional<Score> EvaluateUnless(const std::function<bool()>& interrupted,
                                    torch::nn::Module& model, const Examples<BoundBatch>& examples,
                                    const Workers& workers, LoaderOptions options);

}  // namespace gannet::internal
