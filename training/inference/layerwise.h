#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "gannet/gat_query.h"
#include "gannet/workers.h"
#include "training/settings/config.h"

namespace gannet::internal {

inline constexpr const char* kOutputNotFinite =
    "the model's output is not finite; are these features like those that it was trained on?";

struct EdgeWeights {
  Array<int32_t> rows;  // Places in the batch's nodes, like `columns`.
  Array<int32_t> columns;
  int64_t heads = 0;
  Array<float> weights;  // [edges, heads]
};

struct LayerOutput {
  int64_t width = 0;
  Array<float> values;  // A row for each row of the block.
  EdgeWeights attention;
};

// Applies one layer of a model to a batch of one block.
using LayerFunction = std::function<LayerOutput(int64_t layer, Batch batch, bool attention)>;

// One layer's result for some nodes.
struct LayerPiece {
  int64_t layer = 0;
  std::string split;  // For the last layer: the one that the rows are in.
  int64_t rows = 0;
  Array<NodeId> nodes;  // The rows, and then the other nodes that they gather from.
  LayerOutput output;
  Array<float> inputs;  // For a last layer that is not the first: the rows' embeddings.
};

struct InferenceOptions {
  // Whose nodes the last layer computes. Earlier layers compute the nodes that these depend on.
  std::vector<std::string> splits{std::string(kAllNodes)};
  // For layers' outputs that do not fit in memory. Their files have no names.
  std::filesystem::path scratch = std::filesystem::temp_directory_path();
  bool attention = false;          // Then earlier layers compute every node.
  int64_t piece_values = 1 << 24;  // Bounds a piece's edges times its width, unless it is one node.
  Workers workers;                 // They take the pieces in turn, and each sees only its own.
};

// Computes each layer once for each node, over whole neighbourhoods, so the time is linear in the
// edges at any depth. Pieces come layer by layer and split by split, in the order of the nodes.
void InferByLayer(const Graph& graph, const TrainConfig& config, const LayerFunction& apply,
                  const InferenceOptions& options,
                  const std::function<void(const LayerPiece&)>& take);

}  // namespace gannet::internal
