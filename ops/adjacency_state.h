#pragma once

#include <c10/core/Event.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "gannet/ops.h"

namespace gannet::internal {

// Tensors that are made on first use and kept on a device. Whichever stream asks for them waits for
// the copy, and holds their memory until it is done with them.
class Derived {
 public:
  using Tensors = std::vector<at::Tensor>;

  const Tensors& Get(at::Device device, const std::function<Tensors()>& make) const;

 private:
  mutable std::once_flag made_;
  mutable Tensors tensors_;
  mutable std::optional<c10::Stream> stream_;
  mutable std::optional<c10::Event> copied_;
};

// A checked Adjacency. Everything is derived from its copy on the host, so a device is never
// waited for.
class AdjacencyState {
 public:
  AdjacencyState(at::Tensor offsets, at::Tensor columns, int64_t column_count, at::Device where);

  static const AdjacencyState& Of(const Adjacency& adjacency) { return *adjacency.state_; }

  // The offsets and the columns, on the device.
  const Derived::Tensors& Arrays() const;
  const at::Tensor& RowOfEachEdge() const;
  // These two are in the order of GraphPart. In the transpose, each column's rows ascend.
  at::TensorList Rows() const;
  at::TensorList Transpose() const;

  const Adjacency& WithSelfLoops() const;
  // A row for each edge of WithSelfLoops(), whose columns are edges of this one: the same edge, or
  // for a loop the other edges of its row.
  const Adjacency& SelfLoopSources() const;

  const at::Tensor host_offsets;
  const at::Tensor host_columns;
  const int64_t num_rows;
  const int64_t num_columns;
  const at::Device device;
  // These two guard against data that is in the order of other edges.
  bool renumbered = false;                          // It was made by WithSelfLoops.
  mutable std::atomic<bool> has_edge_data = false;  // A batch holds features in its order.

 private:
  Derived::Tensors WithPlan(Derived::Tensors graph, const at::Tensor& offsets) const;
  Derived::Tensors BuildTranspose() const;
  Adjacency BuildSelfLoops() const;
  Adjacency BuildSelfLoopSources() const;

  Derived arrays_;
  Derived row_of_each_edge_;
  Derived rows_;
  Derived transpose_;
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

}  // namespace gannet::internal
