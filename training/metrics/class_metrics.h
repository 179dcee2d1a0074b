#pragma once

#include <optional>
#include <span>

#include "gannet/metrics.h"

namespace gannet::internal {

// Nothing for a class that neither occurs nor was predicted.
std::optional<double> F1(const ClassCounts& counts);

// The class that a row of logits stands for.
int64_t ChosenClass(std::span<const float> logits, double cut);

// Whether the labels are one class for each row of logits. Otherwise they are a yes or no for each
// logit. It throws if they are neither.
bool OneClassARow(const at::Tensor& logits, const at::Tensor& labels);

}  // namespace gannet::internal
