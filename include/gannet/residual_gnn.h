#pragma once

#include <string>

#include "gannet/gnn_options.h"
#include "gannet/graph_model.h"

namespace gannet {

// The model of the recipe `auto`: a small network for each node's inputs, a residual block for each
// hop, and a linear head. A block gathers from the neighbours without a self loop, sets the result
// beside the node's own row, and adds what a small network makes of the two. docs/layers.md gives
// the formulas.
//
// Its batches need degrees, as those of EncodedGraph have.
class ResidualGnnImpl : public GraphModel {
 public:
  explicit ResidualGnnImpl(const ResidualGnnOptions& options);

 private:
  BlockFunction RegisterConv(const std::string& name, const ResidualGnnOptions& options);
};
TORCH_MODULE(ResidualGnn);

}  // namespace gannet
