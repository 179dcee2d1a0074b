#pragma once

#include <filesystem>

#include "base/json.h"
#include "gannet/workers.h"
#include "training/settings/config.h"

namespace gannet::internal {

// `chosen` is an object with the values of some settings' flags, by their keys. The other settings
// are those of the run in `resumed`, if that names a folder with a checkpoint, or else a recipe's.
TrainConfig Configure(const Json& chosen, const std::filesystem::path& resumed, const Graph& graph,
                      const Workers& workers);

}  // namespace gannet::internal
