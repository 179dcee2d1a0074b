#pragma once

#include "training/settings/configure.h"

// `gannet train --init RUN`.
namespace gannet::internal {

// The model of the run in `folder`, with its weights and encoders, on a graph that may have grown.
// The flags in `chosen` may change how it trains, but not what it is.
Job WarmJob(const std::filesystem::path& folder, const Json& chosen, const Graph& graph,
            const Log& log);

// Whether a warm start lets this setting change.
bool MayChangeInAWarmStart(const std::string& key);

}  // namespace gannet::internal
