#pragma once

#include <c10/core/Event.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "gannet/ops.h"
#include "ops/structure.h"

namespace gannet::internal {

// Tensors that are made on first use and kept on a device. Whichever stream asks for them waits
// until they are made, and holds their memory until it is done with them.
class Derived {
 public:
  using Tensors = std::vector<at::Tensor>;

  const Tensors& Get(at::Device device, const std::function<Tensors()>& make) const;
  // For those that were made before.
  const Tensors& Get() const;

 private:
  mutable std::once_flag made_;
  mutable Tensors tensors_;
  mutable std::optional<c10::Stream> stream_;
  mutable std::optional<c10::Event> ready_;
};

// A checked Adjacency. Everything is derived on its device, which is never waited for.
class AdjacencyState {
 public:
  // The graph is on the CPU or on that device.
  AdjacencyState(const Pattern& graph, at::Device where);

  static const AdjacencyState& Of(const Adjacency& adjacency) { return *adjacency.state_; }

  // For columns that are on their device already, and are known to be in range.
  static Adjacency Unchecked(const Pattern& graph) {
    return Adjacency(std::make_shared<AdjacencyState>(graph, graph.columns.device()));
  }

  // The offsets and the columns, on the device.
  const Derived::Tensors& Arrays() const { return arrays_.Get(); }
  const at::Tensor& RowOfEachEdge() const;
  // These four are in the order of GraphPart. In the transpose, each column's rows ascend.
  at::TensorList Rows() const;
  at::TensorList Transpose() const;
  at::TensorList Matrix() const;
  at::TensorList TransposedMatrix() const;

  const Adjacency& WithSelfLoops() const;
  // A row for each edge of WithSelfLoops(), whose columns are edges of this one: the same edge, or
  // for a loop the other edges of its row.
  const Adjacency& SelfLoopSources() const;

  const int64_t num_rows;
  const int64_t num_columns;
  const int64_t num_edges;
  const at::Device device;
  // These two guard against data that is in the order of other edges.
  bool renumbered = false;                          // It was made by WithSelfLoops.
  mutable std::atomic<bool> has_edge_data = false;  // A batch holds features in its order.

 private:
  Pattern pattern() const;
  const StructureBuilder& builder() const { return StructureFor(device); }
  const Derived::Tensors& PlainTranspose() const;

  const int64_t loops_;
  Derived arrays_;
  Derived row_of_each_edge_;
  Derived plain_transpose_;
  Derived rows_;
  Derived transpose_;
  Derived matrix_;
  Derived transposed_matrix_;
  mutable std::once_flag looped_;
  mutable std::optional<Adjacency> with_self_loops_;
  mutable std::once_flag sourced_;
  mutable std::optional<Adjacency> self_loop_sources_;
};

inline at::TensorList Rows(const Adjacency& adjacency) {
  return AdjacencyState::Of(adjacency).Rows();
}

inline at::TensorList Transpose(const Adjacency& adjacency) {
  return AdjacencyState::Of(adjacency).Transpose();
}

inline at::TensorList Matrix(const Adjacency& adjacency) {
  return AdjacencyState::Of(adjacency).Matrix();
}

inline at::TensorList TransposedMatrix(const Adjacency& adjacency) {
  return AdjacencyState::Of(adjacency).TransposedMatrix();
}

}  // namespace gannet::internal
