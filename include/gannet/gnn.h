#pragma once

#include <cstdint>

#include "gannet/gnn_options.h"
#include "gannet/graph_model.h"
#include "gannet/layers.h"

namespace gannet {

// The built-in model: layers of one kind, named conv1, conv2 and so on. Between them is ELU with
// attention, and otherwise ReLU. It has no encoder and no head: the last layer averages its heads,
// and gives the logits.
class GnnImpl : public GraphModel {
 public:
  explicit GnnImpl(const GnnOptions& options);

  const GnnOptions& options() const { return options_; }

 private:
  // Each registers its parameters. The norm includes the activation.
  BlockFunction RegisterConv(int64_t layer);
  BlockFunction RegisterNormAfter(int64_t layer, BlockFunction conv);

  GnnOptions options_;
};
TORCH_MODULE(Gnn);

}  // namespace gannet
