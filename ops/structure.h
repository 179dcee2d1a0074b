#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

// What an Adjacency derives from its offsets and columns.
namespace gannet::internal {

// A checked graph, with both tensors on one device.
struct Pattern {
  at::Tensor offsets;  // int64
  at::Tensor columns;  // int32
  int64_t num_columns = 0;
  // The edges from a row to the column of its number. A device cannot count them without being
  // waited for, so only its builder needs this.
  int64_t loops = 0;

  int64_t num_rows() const { return offsets.numel() - 1; }
  int64_t num_edges() const { return columns.numel(); }
};

// The Tasks and SplitRows of plan.h, as int32 [items, 4]. The CPU has neither.
struct Plan {
  at::Tensor tasks;
  at::Tensor split_rows;
};

// AdjacencyState describes each result.
struct StructureBuilder {
  at::Tensor (*row_of_each_edge)(const Pattern& graph);
  std::vector<at::Tensor> (*transposed)(const Pattern& graph);  // In the order of GraphPart.
  Pattern (*with_self_loops)(const Pattern& graph);
  Pattern (*self_loop_sources)(const Pattern& graph);
  Plan (*plan)(const Pattern& graph);
};

// Plain loops. The builder of a GPU gives equal results, and a plan.
const StructureBuilder& HostStructure();

const StructureBuilder& StructureFor(at::Device device);

// Pattern::loops of a graph on the CPU.
int64_t CountLoops(const Pattern& graph);

}  // namespace gannet::internal
