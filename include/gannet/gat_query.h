#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gannet/array.h"
#include "gannet/blocks.h"
#include "gannet/graph.h"

namespace gannet {

enum class BatchShape : uint8_t {
  kBlocks,    // A block for each layer, as SampleBlocks gives them.
  kSubGraph,  // DeepGNN's: one square block for all layers, with reverses and self loops.
};

enum class FeatureForm : uint8_t { kAsStored, kDense, kSparse };

// Fixed sizes for every batch. A batch that needs more is an error (kResourceExhausted).
struct Capacity {
  int64_t seeds = 0;
  int64_t nodes = 0;
  int64_t edges = 0;           // In each block.
  int64_t feature_values = 0;  // For sparse features. 0: a bucket size.
};

struct GATQueryOptions {
  std::optional<FeatureKey> features = "features";  // Without them, `feature_width` is 0.
  std::optional<FeatureKey> label = "label";
  TypeList edge_types;           // Empty: every type.
  int hops = 2;                  // Of whole neighbourhoods. Unused when there are fanouts.
  std::vector<int64_t> fanouts;  // From the seeds outward. For kBlocks only.
  Strategy strategy = Strategy::kUniform;
  BatchShape shape = BatchShape::kBlocks;
  FeatureForm feature_form = FeatureForm::kAsStored;
  bool degrees = false;
  // Without it, each size is rounded up by less than a quarter, to one of four sizes per doubling.
  std::optional<Capacity> capacity;
  std::optional<FeatureKey> edge_features;  // Read into each block's `features`. For kBlocks only.
  // Off, every size is exact, which spares a model the work on padded rows. Not with a capacity.
  bool pad = true;
  // Which of the edges' weights, types and times each block gets. For kBlocks only. Not positions.
  EdgeColumns edge_columns;
  // What a missing number among the features of nodes and edges is read as. NaN keeps the gaps.
  float missing_value = 0;
};

// Plain buffers for one step: the sampled Blocks, with features and labels.
//
// Arrays are longer than the counts say. The padding is zeros, empty rows, the label -1 or NaN
// and the edge type -1; no edge leads to it, so it changes no output and no gradient. A block has
// `offsets.size() - 1` rows with its padding, which are the next block's columns.
struct Batch : Blocks {
  BatchShape shape = BatchShape::kBlocks;
  RandomKey key;
  int64_t num_seeds = 0;
  int64_t num_nodes = 0;

  // For each node, like `nodes`, `times` and `degrees`.
  Array<uint8_t> input_mask;  // 1 at the seeds.
  int64_t feature_width = 0;
  Array<float> features;                      // Dense rows, or else
  std::optional<SparseRows> sparse_features;  // sparse ones of floats.

  // For each seed, like `seed_positions`.
  Array<int64_t> labels;    // -1 for none. `label_width` numbers a seed:
  int64_t label_width = 1;  // its class, or else a 0 or 1 for each class.

  int64_t edge_feature_width = 0;  // Of each block's `features`.

  // For a label that is stored as floats: each seed's number, or NaN for none. Nothing is rounded,
  // so `labels` then has only the whole numbers, and -1 for the others.
  bool has_label_values = false;
  Array<float> label_values;
};

// Which edges one batch sees. Both are for kBlocks only, and borrowed for the length of the call.
struct BatchFilter {
  std::span<const Time> times;         // Empty, or one for each seed.
  std::span<const NodePair> excluded;  // Left out of every hop, in this direction only.
};

// Turns seeds into a padded batch. May be called from many threads at once.
class GATQuery {
 public:
  // Checks the options against the graph.
  explicit GATQuery(Graph graph, GATQueryOptions options = {});

  // `key` drives the sampling, and later the dropout.
  Batch operator()(std::span<const NodeId> seeds, const RandomKey& key = {},
                   const BatchFilter& filter = {}) const;

 private:
  Graph graph_;
  GATQueryOptions options_;
};

}  // namespace gannet
