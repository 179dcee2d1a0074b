#pragma once

#include <cstdint>
#include <limits>

#include "gannet/gat_query.h"

// The plain arrays of a batch, each listed once. Padding, tensors, the copy to a GPU, self loops
// and Python all go through these lists. To add a field, list it here, give Batch and TensorBatch
// (or Block and EdgeTensors) a member of its name, and name it in python/gannet/_types.py.
//
// Each function calls visit(field, members...) with the member of that name from each struct.
// Features and a block's offsets and columns have shapes of their own, and are not listed.
namespace gannet::internal {

enum class BatchAxis : uint8_t { kNode, kSeed };

// An array with an entry for each node or each seed. Tensors and NumPy show its numbers as T.
template <class T>
struct BatchField {
  const char* name;
  BatchAxis axis;
  T pad = 0;
  bool optional = false;             // The batch lacks it if it is empty.
  int64_t Batch::* width = nullptr;  // Of an entry, if that may be several numbers.
  bool Batch::* only_if = nullptr;   // Says whether the batch has it, also without any seed.

  template <class Values>
  bool IsIn(const Values& values) const {
    return !optional || !values.empty();
  }
  template <class Values>
  bool IsIn(const Batch& batch, const Values& values) const {
    return only_if == nullptr ? IsIn(values) : batch.*only_if;
  }
  int64_t WidthIn(const Batch& batch) const { return width == nullptr ? 1 : batch.*width; }
};

// An array with a number for each edge of a block.
template <class T>
struct EdgeField {
  const char* name;
  bool EdgeColumns::* column;  // What asks for it.
  T pad;
  T self_loop;

  bool IsIn(const Block& block) const { return block.edge_columns.*column; }
};

// The fields of Blocks.
template <class Visit, class... Structs>
void ForEachSampledField(const Visit& visit, Structs&... all) {
  visit(BatchField<NodeId>{.name = "nodes", .axis = BatchAxis::kNode}, all.nodes...);
  visit(BatchField<Time>{.name = "times", .axis = BatchAxis::kNode, .optional = true},
        all.times...);
  visit(BatchField<int64_t>{.name = "degrees", .axis = BatchAxis::kNode, .optional = true},
        all.degrees...);
  visit(BatchField<int32_t>{.name = "seed_positions", .axis = BatchAxis::kSeed},
        all.seed_positions...);
}

// The fields of Batch and TensorBatch.
template <class Visit, class... Structs>
void ForEachField(const Visit& visit, Structs&... all) {
  ForEachSampledField(visit, all...);
  visit(BatchField<bool>{.name = "input_mask", .axis = BatchAxis::kNode}, all.input_mask...);
  visit(
      BatchField<int64_t>{
          .name = "labels", .axis = BatchAxis::kSeed, .pad = -1, .width = &Batch::label_width},
      all.labels...);
  visit(BatchField<float>{.name = "label_values",
                          .axis = BatchAxis::kSeed,
                          .pad = std::numeric_limits<float>::quiet_NaN(),
                          .only_if = &Batch::has_label_values},
        all.label_values...);
}

// The fields of Block and EdgeTensors. Padding is never alive, and a self loop always is.
template <class Visit, class... Structs>
void ForEachEdgeField(const Visit& visit, Structs&... all) {
  visit(
      EdgeField<float>{
          .name = "weights", .column = &EdgeColumns::weights, .pad = 0, .self_loop = 1},
      all.weights...);
  visit(
      EdgeField<TypeId>{.name = "types", .column = &EdgeColumns::types, .pad = -1, .self_loop = -1},
      all.types...);
  visit(
      EdgeField<Time>{
          .name = "created", .column = &EdgeColumns::times, .pad = 0, .self_loop = kAlways},
      all.created...);
  visit(
      EdgeField<Time>{
          .name = "removed", .column = &EdgeColumns::times, .pad = 0, .self_loop = kNever},
      all.removed...);
}

}  // namespace gannet::internal
