#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "gannet/workers.h"

// A way to compute a model's outputs for many nodes, piece by piece: layer by layer, or in batches.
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

// One layer's result for some nodes.
struct LayerPiece {
  int64_t layer = 0;
  bool last = false;  // Then the output is the model's.
  std::string split;  // For the last layer: the one that the rows are in.
  int64_t rows = 0;
  Array<NodeId> nodes;  // The rows, and then the other nodes that they gather from.
  LayerOutput output;
  Array<float> inputs;  // For a last layer that is not the first: the rows' embeddings.
};

struct InferenceOptions {
  // Whose nodes the last layer computes. Earlier layers compute the nodes that these depend on.
  std::vector<std::string> splits{std::string(kAllNodes)};
  // Ascending and without repeats. They stand for the nodes of each split.
  std::optional<std::span<const NodeId>> nodes;
  // For layers' outputs that do not fit in memory. Their files have no names.
  std::filesystem::path scratch = std::filesystem::temp_directory_path();
  bool attention = false;          // Then earlier layers compute every node, unless `nodes` is set.
  bool embeddings = false;         // Fills LayerPiece::inputs.
  int64_t piece_values = 1 << 24;  // Bounds a piece's edges times its width, unless it is one node.
  Workers workers;                 // They take the pieces in turn, and each sees only its own.
};

// Pieces come layer by layer and split by split, in the order of the nodes.
using TakePiece = std::function<void(const LayerPiece&)>;
using Inference = std::function<void(const InferenceOptions&, const TakePiece&)>;

}  // namespace gannet::internal
