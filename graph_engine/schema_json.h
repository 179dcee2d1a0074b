#pragma once

#include <nlohmann/json_fwd.hpp>

#include "gannet/graph_info.h"

namespace gannet {

// A feature as manifests, run records and `gannet info` spell it.
void to_json(nlohmann::json& json, const FeatureInfo& feature);
void from_json(const nlohmann::json& json, FeatureInfo& feature);
void to_json(nlohmann::json& json, const EdgeEnds& ends);
void from_json(const nlohmann::json& json, EdgeEnds& ends);

namespace internal {
// As `gannet info --json` prints it, and Python's GraphInfo has it.
nlohmann::json InfoJson(const GraphInfo& info);
}  // namespace internal

}  // namespace gannet
