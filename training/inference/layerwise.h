#pragma once

#include <optional>

#include "gannet/encoders.h"
#include "gannet/gat_query.h"
#include "training/inference/inference.h"
#include "training/inputs/input_adapter.h"

namespace gannet::internal {

// Applies one layer of a model to a batch of one block.
using LayerFunction = std::function<LayerOutput(int64_t layer, Batch batch, bool attention)>;

struct LayeredModel {
  int64_t layers = 0;
  int64_t widest = 1;     // The most numbers that any layer holds for a node or an edge.
  GATQueryOptions query;  // That the model was trained with. Its hops and fanouts do not matter.
  InputAdapter adapter;
  std::optional<EncodedGraph> inputs;  // Makes the batches, in place of the two above.
  LayerFunction apply;
  // It runs on the CPU and holds only a few numbers for an edge, so `widest` is that of the nodes.
  bool light_edges = false;
};

// Computes each layer once for each node, over whole neighbourhoods, so the time is linear in the
// edges at any depth. A layer is computed in pieces, each of which copies its neighbours' rows. One
// worker with a local graph and enough memory takes a layer with light edges in one piece.
Inference ByLayer(Graph graph, LayeredModel model);

}  // namespace gannet::internal
