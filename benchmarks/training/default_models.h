#pragma once

#include <filesystem>

#include "base/json.h"

// Steps of the models that `gannet train` chooses when it is given no flags.
namespace gannet {

internal::Json DeepStep(const std::filesystem::path& graph, int threads);
internal::Json LinkStep(const std::filesystem::path& graph, int threads);

// For the peers: each writes its model's shape as model.json, and the first also its one batch.
void ExportDeepStep(const std::filesystem::path& graph, const std::filesystem::path& folder);
void ExportLinkStep(const std::filesystem::path& graph, const std::filesystem::path& folder);

}  // namespace gannet
