#include <ATen/ops/empty.h>
#include <c10/core/InferenceMode.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "ops/adjacency_state.h"
#include "ops/dispatch.h"
#include "ops/operands.h"
#include "ops/plan.h"

namespace gannet {
namespace internal {
namespace {

at::Tensor IndexVector(const char* name, const at::Tensor& tensor) {
  Require(tensor.defined() && !tensor.is_sparse() && tensor.dim() == 1 &&
              (tensor.scalar_type() == at::kInt || tensor.scalar_type() == at::kLong),
          "Adjacency: ", name, " must be a vector of int32 or int64");
  CheckDevice(name, tensor.device());
  return tensor.cpu().contiguous();
}

template <class T>
at::Tensor AsIntegers(const std::vector<T>& items) {
  at::Tensor tensor = at::empty({std::ssize(items), sizeof(T) / sizeof(int32_t)}, at::kInt);
  std::ranges::copy(items, Data<T>(tensor));
  return tensor;
}

template <class T>
void CheckColumns(const at::Tensor& columns, int64_t num_columns) {
  if (columns.numel() == 0) return;
  const auto [low, high] = std::ranges::minmax(std::span(columns.data_ptr<T>(), columns.numel()));
  Require(low >= 0 && high < num_columns, "Adjacency: columns must be from 0 to ", num_columns - 1,
          ", got ", low < 0 ? low : high);
}

std::shared_ptr<const AdjacencyState> Checked(const at::Tensor& any_offsets,
                                              const at::Tensor& any_columns, int64_t num_columns) {
  const at::Tensor offsets = IndexVector("offsets", any_offsets).to(at::kLong);
  at::Tensor columns = IndexVector("columns", any_columns);
  const std::span starts(offsets.data_ptr<int64_t>(), offsets.numel());
  Require(!starts.empty() && starts[0] == 0 && std::ranges::is_sorted(starts) &&
              starts.back() <= columns.numel(),
          "Adjacency: offsets must rise from 0 to at most the ", columns.numel(), " columns given");
  RequireInRange("Adjacency: the number of columns", num_columns, 0, INT32_MAX);
  RequireInRange("Adjacency: the number of rows and edges", std::ssize(starts) - 1 + starts.back(),
                 0, INT32_MAX);
  columns = columns.narrow(0, 0, starts.back());
  columns.scalar_type() == at::kInt ? CheckColumns<int32_t>(columns, num_columns)
                                    : CheckColumns<int64_t>(columns, num_columns);
  return std::make_shared<AdjacencyState>(offsets, columns.to(at::kInt), num_columns,
                                          any_columns.device());
}

}  // namespace

const Derived::Tensors& Derived::Get(at::Device device,
                                     const std::function<Tensors()>& make) const {
  const auto current = [&] { return c10::impl::VirtualGuardImpl(device.type()).getStream(device); };
  std::call_once(made_, [&] {
    const c10::InferenceMode outlives_inference(false);
    tensors_ = make();
    if (device.is_cpu()) return;
    for (at::Tensor& tensor : tensors_) {
      if (!tensor.defined() || !tensor.is_cpu()) continue;
      tensor = tensor.pin_memory().to(device, tensor.scalar_type(), /*non_blocking=*/true);
    }
    copied_.emplace(device.type()).record(stream_.emplace(current()));
  });
  if (copied_ && stream_ != current()) {
    copied_->block(current());
    for (const at::Tensor& tensor : tensors_) {
      if (tensor.defined()) tensor.record_stream(current());
    }
  }
  return tensors_;
}

AdjacencyState::AdjacencyState(at::Tensor offsets, at::Tensor columns, int64_t column_count,
                               at::Device where)
    : host_offsets(std::move(offsets)),
      host_columns(std::move(columns)),
      num_rows(host_offsets.numel() - 1),
      num_columns(column_count),
      device(where) {}

const Derived::Tensors& AdjacencyState::Arrays() const {
  return arrays_.Get(device, [this] { return Derived::Tensors{host_offsets, host_columns}; });
}

const at::Tensor& AdjacencyState::RowOfEachEdge() const {
  return row_of_each_edge_.Get(device, [this] {
    const at::Tensor rows = NewHostTensor(host_columns.sizes(), at::kInt);
    auto* const first = Data<int32_t>(rows);
    const auto* offsets = Data<int64_t>(host_offsets);
    for (int32_t row = 0; row < num_rows; ++row) {
      std::fill(first + offsets[row], first + offsets[row + 1], row);
    }
    return Derived::Tensors{rows};
  })[0];
}

at::TensorList AdjacencyState::Rows() const {
  return rows_.Get(device, [this] { return WithPlan(Arrays(), host_offsets); });
}

at::TensorList AdjacencyState::Transpose() const {
  return transpose_.Get(device, [this] { return BuildTranspose(); });
}

Derived::Tensors AdjacencyState::WithPlan(Derived::Tensors graph, const at::Tensor& offsets) const {
  graph.resize(kSplitRows + 1);
  if (!TakesCudaPaths(device)) return graph;
  const Plan plan = MakePlan(std::span(Data<int64_t>(offsets), offsets.numel()));
  graph[kTasks] = AsIntegers(plan.tasks);
  graph[kSplitRows] = AsIntegers(plan.split_rows);
  return graph;
}

Derived::Tensors AdjacencyState::BuildTranspose() const {
  const auto* offsets = Data<int64_t>(host_offsets);
  const auto* columns = Data<int32_t>(host_columns);
  const Derived::Tensors graph{NewHostTensor({num_columns + 1}, at::kLong),
                               NewHostTensor(host_columns.sizes(), at::kInt),
                               NewHostTensor(host_columns.sizes(), at::kInt)};
  auto* starts = Data<int64_t>(graph[kOffsets]);
  auto* rows = Data<int32_t>(graph[kIndices]);
  auto* edges = Data<int32_t>(graph[kEdges]);
  // Each column is filled from its end, which leaves its start behind.
  std::fill_n(starts, num_columns + 1, 0);
  for (int64_t edge = 0; edge < offsets[num_rows]; ++edge) ++starts[columns[edge]];
  std::partial_sum(starts, starts + num_columns + 1, starts);
  for (int64_t row = num_rows; row-- > 0;) {
    for (int64_t edge = offsets[row + 1], first = offsets[row]; edge-- > first;) {
      const int64_t place = --starts[columns[edge]];
      rows[place] = static_cast<int32_t>(row);
      edges[place] = static_cast<int32_t>(edge);
    }
  }
  return WithPlan(graph, graph[kOffsets]);
}

const Adjacency& AdjacencyState::WithSelfLoops() const {
  Require(num_rows <= num_columns, "self loops need a column for each of the ", num_rows,
          " rows, and there are ", num_columns);
  std::call_once(looped_, [this] { with_self_loops_ = BuildSelfLoops(); });
  return *with_self_loops_;  // NOLINT(bugprone-unchecked-optional-access)
}

Adjacency AdjacencyState::BuildSelfLoops() const {
  const c10::InferenceMode outlives_inference(false);
  const auto* offsets = Data<int64_t>(host_offsets);
  const auto* columns = Data<int32_t>(host_columns);
  const at::Tensor new_offsets = NewHostTensor({num_rows + 1}, at::kLong);
  const at::Tensor new_columns = NewHostTensor({offsets[num_rows] + num_rows}, at::kInt);
  auto* starts = Data<int64_t>(new_offsets);
  auto* const first = Data<int32_t>(new_columns);
  int32_t* next = first;
  starts[0] = 0;
  for (int32_t row = 0; row < num_rows; ++row) {
    next = std::remove_copy(columns + offsets[row], columns + offsets[row + 1], next, row);
    *next++ = row;
    starts[row + 1] = next - first;
  }
  const auto looped = std::make_shared<AdjacencyState>(
      new_offsets, new_columns.narrow(0, 0, next - first), num_columns, device);
  looped->renumbered = true;
  return Adjacency(looped);
}

const Adjacency& AdjacencyState::SelfLoopSources() const {
  std::call_once(sourced_, [this] { self_loop_sources_ = BuildSelfLoopSources(); });
  return *self_loop_sources_;  // NOLINT(bugprone-unchecked-optional-access)
}

Adjacency AdjacencyState::BuildSelfLoopSources() const {
  const c10::InferenceMode outlives_inference(false);
  const auto* offsets = Data<int64_t>(host_offsets);
  const auto* columns = Data<int32_t>(host_columns);
  const at::Tensor new_offsets = NewHostTensor({WithSelfLoops().num_edges() + 1}, at::kLong);
  const at::Tensor sources = NewHostTensor({2 * offsets[num_rows]}, at::kInt);
  auto* start = Data<int64_t>(new_offsets);
  auto* const first = Data<int32_t>(sources);
  int32_t* next = first;
  *start++ = 0;
  for (int32_t row = 0; row < num_rows; ++row) {
    int32_t* const kept = next;
    for (int64_t edge = offsets[row]; edge < offsets[row + 1]; ++edge) {
      if (columns[edge] == row) continue;
      *next++ = static_cast<int32_t>(edge);
      *start++ = next - first;
    }
    next = std::copy(kept, next, next);
    *start++ = next - first;
  }
  return Adjacency(new_offsets, sources, offsets[num_rows]).To(device);
}

}  // namespace internal

Adjacency::Adjacency(const at::Tensor& offsets, const at::Tensor& columns, int64_t num_columns)
    : state_(internal::Checked(offsets, columns, num_columns)) {}

Adjacency::Adjacency(std::shared_ptr<const internal::AdjacencyState> state)
    : state_(std::move(state)) {}

int64_t Adjacency::num_rows() const { return state_->num_rows; }
int64_t Adjacency::num_columns() const { return state_->num_columns; }
int64_t Adjacency::num_edges() const { return state_->host_columns.numel(); }
at::Device Adjacency::device() const { return state_->device; }
const at::Tensor& Adjacency::offsets() const { return state_->Arrays()[internal::kOffsets]; }
const at::Tensor& Adjacency::columns() const { return state_->Arrays()[internal::kIndices]; }
const at::Tensor& Adjacency::rows() const { return state_->RowOfEachEdge(); }

Adjacency Adjacency::WithSelfLoops() const {
  const Adjacency& looped = state_->WithSelfLoops();
  // With as many edges as before, no operator could tell the old order from the new.
  const bool mistakable = state_->has_edge_data && looped.num_edges() == num_edges() &&
                          !looped.state_->host_columns.equal(state_->host_columns);
  internal::Require(!mistakable,
                    "self loops put these edges in another order than their features; ",
                    "use TensorBlock::WithSelfLoops, which moves both");
  return looped;
}

Adjacency Adjacency::To(at::Device device) const {
  internal::CheckDevice("Adjacency::To: the target", device);
  if (device.is_cpu()) device = at::kCPU;
  if (device.is_cuda() && !device.has_index()) {
    device = c10::impl::VirtualGuardImpl(device.type()).getDevice();
  }
  if (device == state_->device) return *this;
  const auto moved = std::make_shared<internal::AdjacencyState>(
      state_->host_offsets, state_->host_columns, state_->num_columns, device);
  moved->renumbered = state_->renumbered;
  moved->has_edge_data = state_->has_edge_data.load();
  moved->Arrays();
  return Adjacency(moved);
}

}  // namespace gannet
