#include <ATen/ops/aminmax.h>
#include <ATen/ops/stack.h>
#include <c10/core/InferenceMode.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "ops/adjacency_state.h"
#include "ops/cuda_library.h"
#include "ops/dispatch.h"
#include "ops/merged_matrix.h"
#include "ops/operands.h"
#include "ops/transfer.h"

namespace gannet {
namespace internal {
namespace {

at::Tensor IndexVector(const char* name, const at::Tensor& tensor) {
  Require(tensor.defined() && !tensor.is_sparse() && tensor.dim() == 1 &&
              (tensor.scalar_type() == at::kInt || tensor.scalar_type() == at::kLong),
          "Adjacency: ", name, " must be a vector of int32 or int64");
  CheckDevice(name, tensor.device());
  return tensor.contiguous();
}

struct ColumnSurvey {
  int64_t lowest = 0;
  int64_t highest = 0;
  int64_t loops = 0;  // As in Pattern.
};

template <class T>
ColumnSurvey SurveyOnHost(const at::Tensor& columns) {
  const auto [low, high] = std::ranges::minmax(std::span(columns.data_ptr<T>(), columns.numel()));
  return {low, high};
}

// `given` are the graph's columns before they were narrowed to int32. This waits for the current
// stream, which in a loader's thread is the copy stream.
ColumnSurvey SurveyOnDevice(const Pattern& graph, const at::Tensor& given) {
  const auto [low, high] = at::aminmax(given);
  const at::Tensor loops = StructureFor(given.device()).row_of_each_edge(graph).eq(given).sum();
  const at::Tensor found = at::stack({low.to(at::kLong), high.to(at::kLong), loops}).cpu();
  const auto* numbers = found.const_data_ptr<int64_t>();
  return {numbers[0], numbers[1], numbers[2]};
}

ColumnSurvey SurveyOf(const Pattern& graph, const at::Tensor& given) {
  if (TakesCudaPaths(given.device())) return SurveyOnDevice(graph, given);
  return given.scalar_type() == at::kInt ? SurveyOnHost<int32_t>(given)
                                         : SurveyOnHost<int64_t>(given);
}

std::shared_ptr<const AdjacencyState> Checked(const at::Tensor& any_offsets,
                                              const at::Tensor& any_columns, int64_t num_columns) {
  const at::Tensor offsets = IndexVector("offsets", any_offsets).cpu().to(at::kLong);
  at::Tensor columns = IndexVector("columns", any_columns);
  const std::span starts(offsets.data_ptr<int64_t>(), offsets.numel());
  Require(!starts.empty() && starts[0] == 0 && std::ranges::is_sorted(starts) &&
              starts.back() <= columns.numel(),
          "Adjacency: offsets must rise from 0 to at most the ", columns.numel(), " columns given");
  RequireInRange("Adjacency: the number of columns", num_columns, 0, INT32_MAX);
  RequireInRange("Adjacency: the number of rows and edges", std::ssize(starts) - 1 + starts.back(),
                 0, INT32_MAX);
  columns = columns.narrow(0, 0, starts.back());
  Pattern graph{SentTo(columns.device(), offsets), columns.to(at::kInt), num_columns};
  if (graph.num_edges() > 0) {
    const auto [low, high, loops] = SurveyOf(graph, columns);
    Require(low >= 0 && high < num_columns, "Adjacency: columns must be from 0 to ",
            num_columns - 1, ", got ", low < 0 ? low : high);
    graph.loops = loops;
  }
  return std::make_shared<AdjacencyState>(graph, columns.device());
}

c10::Stream CurrentStreamOf(at::Device device) {
  return c10::impl::VirtualGuardImpl(device.type()).getStream(device);
}

Derived::Tensors WithPlan(Derived::Tensors graph) {
  const Plan plan = StructureFor(graph[kOffsets].device()).plan({graph[kOffsets], graph[kIndices]});
  graph.resize(kSplitRows + 1);
  graph[kTasks] = plan.tasks;
  graph[kSplitRows] = plan.split_rows;
  return graph;
}

}  // namespace

const StructureBuilder& StructureFor(at::Device device) {
  if (device.is_cpu()) return StructureForCpu();
  static const StructureBuilder* const builder =
      CudaFunction<decltype(gannet_cuda_structure)>("gannet_cuda_structure")();
  return *builder;
}

const Derived::Tensors& Derived::Get(at::Device device,
                                     const std::function<Tensors()>& make) const {
  std::call_once(made_, [&] {
    const c10::InferenceMode outlives_inference(false);
    tensors_ = make();
    if (device.is_cpu()) return;
    ready_.emplace(device.type()).record(stream_.emplace(CurrentStreamOf(device)));
  });
  return Get();
}

const Derived::Tensors& Derived::Get() const {
  if (!ready_ || !stream_) return tensors_;
  const c10::Stream current = CurrentStreamOf(stream_->device());
  if (current == *stream_) return tensors_;
  ready_->block(current);
  for (const at::Tensor& tensor : tensors_) {
    if (tensor.defined()) tensor.record_stream(current);
  }
  return tensors_;
}

AdjacencyState::AdjacencyState(const Pattern& graph, at::Device where)
    : num_rows(graph.num_rows()),
      num_columns(graph.num_columns),
      num_edges(graph.num_edges()),
      device(where),
      loops_(graph.loops) {
  arrays_.Get(device, [&] {
    return Derived::Tensors{SentTo(device, graph.offsets), SentTo(device, graph.columns)};
  });
}

Pattern AdjacencyState::pattern() const {
  const Derived::Tensors& arrays = Arrays();
  return {arrays[kOffsets], arrays[kIndices], num_columns, loops_};
}

const at::Tensor& AdjacencyState::RowOfEachEdge() const {
  return row_of_each_edge_.Get(
      device, [this] { return Derived::Tensors{builder().row_of_each_edge(pattern())}; })[0];
}

const Derived::Tensors& AdjacencyState::PlainTranspose() const {
  return plain_transpose_.Get(device, [this] { return builder().transposed(pattern()); });
}

at::TensorList AdjacencyState::Rows() const {
  return rows_.Get(device, [this] { return WithPlan(Arrays()); });
}

at::TensorList AdjacencyState::Transpose() const {
  return transpose_.Get(device, [this] { return WithPlan(PlainTranspose()); });
}

at::TensorList AdjacencyState::Matrix() const {
  if (!TakesCudaPaths(device)) return Rows();
  return matrix_.Get(device, [this] { return WithMergedMatrix(Arrays(), num_columns); });
}

at::TensorList AdjacencyState::TransposedMatrix() const {
  if (!TakesCudaPaths(device)) return Transpose();
  return transposed_matrix_.Get(device,
                                [this] { return WithMergedMatrix(PlainTranspose(), num_rows); });
}

const Adjacency& AdjacencyState::WithSelfLoops() const {
  Require(num_rows <= num_columns, "self loops need a column for each of the ", num_rows,
          " rows, and there are ", num_columns);
  std::call_once(looped_, [this] {
    const c10::InferenceMode outlives_inference(false);
    const auto state =
        std::make_shared<AdjacencyState>(builder().with_self_loops(pattern()), device);
    state->renumbered = true;
    with_self_loops_ = Adjacency(state);
  });
  return *with_self_loops_;  // NOLINT(bugprone-unchecked-optional-access)
}

const Adjacency& AdjacencyState::SelfLoopSources() const {
  std::call_once(sourced_, [this] {
    const c10::InferenceMode outlives_inference(false);
    self_loop_sources_ =
        Adjacency(std::make_shared<AdjacencyState>(builder().self_loop_sources(pattern()), device));
  });
  return *self_loop_sources_;  // NOLINT(bugprone-unchecked-optional-access)
}

}  // namespace internal

Adjacency::Adjacency(const at::Tensor& offsets, const at::Tensor& columns, int64_t num_columns)
    : state_(internal::Checked(offsets, columns, num_columns)) {}

Adjacency::Adjacency(std::shared_ptr<const internal::AdjacencyState> state)
    : state_(std::move(state)) {}

int64_t Adjacency::num_rows() const { return state_->num_rows; }
int64_t Adjacency::num_columns() const { return state_->num_columns; }
int64_t Adjacency::num_edges() const { return state_->num_edges; }
at::Device Adjacency::device() const { return state_->device; }
const at::Tensor& Adjacency::offsets() const { return state_->Arrays()[internal::kOffsets]; }
const at::Tensor& Adjacency::columns() const { return state_->Arrays()[internal::kIndices]; }
const at::Tensor& Adjacency::rows() const { return state_->RowOfEachEdge(); }

Adjacency Adjacency::WithSelfLoops() const {
  const Adjacency& looped = state_->WithSelfLoops();
  // With as many edges as before, no operator could tell the old order from the new.
  const bool mistakable = state_->has_edge_data && looped.num_edges() == num_edges() &&
                          !looped.columns().equal(columns());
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
  internal::Pattern graph{offsets().cpu(), columns().cpu(), num_columns()};
  graph.loops = internal::CountLoops(graph);
  const auto moved = std::make_shared<internal::AdjacencyState>(graph, device);
  moved->renumbered = state_->renumbered;
  moved->has_edge_data = state_->has_edge_data.load();
  return Adjacency(moved);
}

}  // namespace gannet
