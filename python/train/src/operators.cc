// The kernels as torch.ops.gannet_nn, on PyG's edges. gannet/nn/_operators.py joins each to its
// backward operator, and tells torch.compile the shapes.

#include <ATen/core/grad_mode.h>
#include <torch/library.h>

#include <optional>
#include <tuple>

#include "base/fail.h"
#include "ops/adjacency_state.h"
#include "ops/dispatch.h"
#include "ops/gatv2.h"
#include "ops/operands.h"
#include "python/train/src/edge_index.h"

namespace gannet::internal {
namespace {

using In = const at::Tensor&;
using Optional = const std::optional<at::Tensor>&;
using Two = std::tuple<at::Tensor, at::Tensor>;
using Three = std::tuple<at::Tensor, at::Tensor, at::Tensor>;
using Four = std::tuple<at::Tensor, at::Tensor, at::Tensor, at::Tensor>;

at::Tensor Checked(const char* what, In tensor, In edge_index,
                   std::initializer_list<Dimension> shape) {
  CheckOperand(what, tensor, edge_index.device(), shape);
  return tensor.contiguous();
}

// [nodes, heads, width], of which there may be no nodes.
at::Tensor NodeValues(In values, In edge_index) {
  return Checked("values", values, edge_index, {{"nodes", values.size(0)}, {"heads"}, {"width"}});
}

Mask AttentionMask(double rate, Optional seed, const Adjacency& adjacency) {
  const RandomKey key{seed ? static_cast<uint64_t>(seed->item<int64_t>()) : 0};
  return {{rate, key}, Purpose::kAttentionDropout, adjacency.num_rows(), adjacency.device()};
}

// What both passes of GAT attention start from.
struct GatCall {
  GatCall(In edge_index, bool self_loops, In target_scores, In source_scores, Optional edge_scores,
          In values, double rate, Optional seed)
      : edges(SortEdges({edge_index, target_scores.size(0), values.size(0), self_loops})),
        mask(AttentionMask(rate, seed, edges.adjacency)) {
    const at::Tensor checked = NodeValues(values, edge_index);
    const Dimension heads{"heads", values.size(1)};
    tensors = {
        Checked("target_scores", target_scores, edge_index,
                {{"targets", target_scores.size(0)}, heads}),
        Checked("source_scores", source_scores, edge_index, {{"sources", values.size(0)}, heads}),
        edge_scores
            ? EdgeOperand("edge_scores", edges.Sorted(edge_scores), edges.adjacency, {heads})
            : at::Tensor(),
        checked};
  }

  EdgesByTarget edges;
  Mask mask;
  std::vector<at::Tensor> tensors;
};

Two GatForward(In edge_index, bool self_loops, In target_scores, In source_scores,
               Optional edge_scores, In values, double slope, double rate, Optional seed) {
  const GatCall call(edge_index, self_loops, target_scores, source_scores, edge_scores, values,
                     rate, seed);
  const std::vector<at::Tensor> outputs =
      Dispatch().gat(Rows(call.edges.adjacency), call.tensors, slope, {}, call.mask.stream, rate);
  return {outputs[0], outputs[1]};
}

Four GatBackward(In edge_index, bool self_loops, In target_scores, In source_scores,
                 Optional edge_scores, In values, double slope, double rate, Optional seed,
                 In output, In statistics, In grad) {
  GatCall call(edge_index, self_loops, target_scores, source_scores, edge_scores, values, rate,
               seed);
  call.tensors.insert(call.tensors.end(), {output.contiguous(), statistics.contiguous()});
  const Adjacency& adjacency = call.edges.adjacency;
  const std::vector<at::Tensor> grads =
      Dispatch().gat_backward(Rows(adjacency), Transpose(adjacency), call.tensors,
                              grad.contiguous(), slope, {}, call.mask.stream, rate);
  return {grads[kGatRowScores], grads[kGatColumnScores],
          edge_scores ? call.edges.AsGiven(grads[kGatEdgeScores]) : grad.new_empty({0}),
          grads[kGatValues]};
}

FusedGatV2 GatV2Of(In edge_index, bool self_loops, In targets, In sources, In attention,
                   double slope, double rate, Optional seed) {
  Require(edge_index.is_cpu(), "GATv2 is fused on the CPU alone");
  const Adjacency adjacency =
      SortEdges({edge_index, targets.size(0), sources.size(0), self_loops}).adjacency;
  const at::Tensor checked = NodeValues(sources, edge_index);
  const Dimension heads{"heads", sources.size(1)};
  const Dimension width{"width", sources.size(2)};
  return {adjacency,
          slope,
          AttentionMask(rate, seed, adjacency),
          Checked("targets", targets, edge_index, {{"targets", targets.size(0)}, heads, width}),
          checked,
          Checked("attention", attention, edge_index, {heads, width})};
}

Two GatV2Pass(In edge_index, bool self_loops, In targets, In sources, In attention, double slope,
              double rate, Optional seed) {
  return GatV2Of(edge_index, self_loops, targets, sources, attention, slope, rate, seed).Forward();
}

Three GatV2BackwardPass(In edge_index, bool self_loops, In targets, In sources, In attention,
                        double slope, double rate, Optional seed, In output, In statistics,
                        In grad) {
  return GatV2Of(edge_index, self_loops, targets, sources, attention, slope, rate, seed)
      .Backward(output.contiguous(), statistics.contiguous(), grad.contiguous());
}

// The dispatcher passes a SymInt only by value.
// NOLINTBEGIN(performance-unnecessary-value-param)

// To `count` targets from their sources' values or, reversed, to `count` sources from their
// targets'.
at::Tensor SumMessages(In edge_index, bool self_loops, c10::SymInt any_count, In values,
                       Optional weights, bool reversed) {
  const int64_t count = any_count.expect_int();
  const int64_t given = values.size(0);
  const EdgesByTarget edges =
      SortEdges({edge_index, reversed ? given : count, reversed ? count : given, self_loops});
  const at::Tensor checked = NodeValues(values, edge_index);
  at::Tensor sorted = edges.Sorted(weights);
  if (weights)
    sorted = EdgeOperand("weights", sorted, edges.adjacency, {{"heads", values.size(1)}});
  return Dispatch().weighted_sum(
      reversed ? TransposedMatrix(edges.adjacency) : Matrix(edges.adjacency), checked, sorted);
}

at::Tensor DotOfEnds(In edge_index, In targets, In sources) {
  const at::NoGradGuard no_grad;
  const EdgesByTarget edges = SortEdges({edge_index, targets.size(0), sources.size(0)});
  return edges.AsGiven(EdgeDot(edges.adjacency, targets, sources));
}

Two LargestMessages(In edge_index, c10::SymInt count, In values) {
  const Adjacency adjacency = SortEdges({edge_index, count.expect_int(), values.size(0)}).adjacency;
  const std::vector<at::Tensor> outputs =
      Dispatch().weighted_max(Rows(adjacency), NodeValues(values, edge_index), {});
  return {outputs[0], outputs[1]};
}

// For the paths that index with the edges. On a GPU, a bad index would end every use of the device.
void CheckEdges(In edge_index, c10::SymInt targets, c10::SymInt sources) {
  SortEdges({edge_index, targets.expect_int(), sources.expect_int()});
}

// NOLINTEND(performance-unnecessary-value-param)

at::Tensor LargestBackward(In edge_index, In values, In winners, In grad) {
  const Adjacency adjacency = SortEdges({edge_index, grad.size(0), values.size(0)}).adjacency;
  return Dispatch().weighted_max_backward(Rows(adjacency), Transpose(adjacency),
                                          values.contiguous(), {}, winners.contiguous(),
                                          grad.contiguous())[0];
}

at::Tensor Product(In left, In right) {
  const at::NoGradGuard no_grad;
  return Linear(left, right);
}

}  // namespace

// NOLINTNEXTLINE(misc-use-anonymous-namespace)
TORCH_LIBRARY(gannet_nn, library) {
  const auto define = [&](const std::string& schema, auto function) {
    library.def(schema.c_str(),
                torch::dispatch(c10::DispatchKey::CompositeExplicitAutograd, function));
  };
  const std::string edges = "(Tensor edge_index, bool self_loops, ";
  const std::string settings = "float slope, float rate, Tensor? seed";
  const std::string gat = edges + "Tensor target_scores, Tensor source_scores, " +
                          "Tensor? edge_scores, Tensor values, " + settings;
  const std::string gatv2 = edges + "Tensor targets, Tensor sources, Tensor attention, " + settings;
  const std::string backward = ", Tensor output, Tensor statistics, Tensor grad) -> ";
  define("gat" + gat + ") -> (Tensor, Tensor)", GatForward);
  define("gat_backward" + gat + backward + "(Tensor, Tensor, Tensor, Tensor)", GatBackward);
  define("gatv2" + gatv2 + ") -> (Tensor, Tensor)", GatV2Pass);
  define("gatv2_backward" + gatv2 + backward + "(Tensor, Tensor, Tensor)", GatV2BackwardPass);
  define("sum" + edges + "SymInt count, Tensor values, Tensor? weights, bool reversed) -> Tensor",
         SumMessages);
  define("check_edges(Tensor edge_index, SymInt targets, SymInt sources) -> ()", CheckEdges);
  define("matmul(Tensor left, Tensor right) -> Tensor", Product);
  define("edge_dot(Tensor edge_index, Tensor targets, Tensor sources) -> Tensor", DotOfEnds);
  define("max(Tensor edge_index, SymInt count, Tensor values) -> (Tensor, Tensor)",
         LargestMessages);
  define("max_backward(Tensor edge_index, Tensor values, Tensor winners, Tensor grad) -> Tensor",
         LargestBackward);
}

}  // namespace gannet::internal
