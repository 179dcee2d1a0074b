#pragma once

#include <functional>
#include <span>

#include "gannet/tensor_batch.h"
#include "gannet/workers.h"
#include "training/settings/config.h"

namespace gannet::internal {

// From seeds to the inputs of a built-in model, on the worker's device.
using NodeQuery = std::function<TensorBatch(std::span<const NodeId> seeds, const RandomKey& key)>;

// Each batch carries its features.
NodeQuery PlainQuery(const Graph& graph, const TrainConfig& config, at::Device device);

// The same batches. On a GPU, features that do not change with time come from rows on the device,
// which copies of the query share.
NodeQuery QueryWithKeptFeatures(const Graph& graph, const TrainConfig& config,
                                const Workers& workers);

}  // namespace gannet::internal
