#pragma once

#include <filesystem>
#include <string>

#include "gannet/weights.h"
#include "training/run/safetensors.h"

// All that training needs of torch::nn::Module, whose header is slow to compile.
namespace gannet::internal {

// Those that take a gradient, in the order in which they were registered: the tables of Embeddings,
// and all others.
NamedTensors TrainedTables(const torch::nn::Module& model);
NamedTensors TrainedParameters(const torch::nn::Module& model);
NamedTensors ParametersAndBuffers(const torch::nn::Module& model);

bool AllFinite(const NamedTensors& tensors);

// Returns the mode that it had.
bool SetTrainingMode(torch::nn::Module& model, bool training);

// A copy on the CPU.
StoredTensors Snapshot(const NamedTensors& tensors);

// Copies what the stored tensors have of the parameters, some of which may have grown since.
void RestoreLeadingParts(const StoredTensors& stored, const torch::nn::Module& model);

// Checks every tensor before it changes any. `origin` is for messages.
void Restore(const StoredTensors& stored, const std::filesystem::path& origin,
             const NamedTensors& tensors);

}  // namespace gannet::internal
