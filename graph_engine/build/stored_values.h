#pragma once

#include "graph_engine/build/values.h"
#include "graph_engine/shard/local_shard.h"

// What a shard stores, in the form in which a new graph takes it.
namespace gannet::internal {

// Without its features.
NewNode StoredNode(const LocalShard& shard, uint64_t row);

// Visits the values of one feature of a node's row or of an edge. A value's indices are valid only
// during its visit.
void ReadStoredValues(const LocalShard& shard, Scope scope, int feature, uint64_t item,
                      ValueVisitor visit);

}  // namespace gannet::internal
