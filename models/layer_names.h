#pragma once

#include "base/names.h"
#include "gannet/gnn_options.h"

namespace gannet::internal {

// As --model and a stored run spell them.
inline constexpr EnumNames<LayerKind, 4> kLayerNames{{"gat", "gatv2", "gcn", "sage"}};

}  // namespace gannet::internal
