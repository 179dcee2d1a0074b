#include "gannet/edge_set.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <ranges>

#include "base/fail.h"
#include "base/quoted.h"
#include "ops/transfer.h"
#include "training/edges/edge_batches.h"
#include "training/edges/edge_set_state.h"

namespace gannet {
namespace internal {
namespace {

constexpr const char* kEmbeddedTensor = "embedded";

EncodedGraph FitToLinks(const Graph& graph, const LinkLists& lists, const EdgeSetOptions& options) {
  const std::vector<Link>& train = lists.by_split.at("train");
  if (train.empty()) {
    Fail(ErrorCode::kFailedPrecondition, "no edge", options.label ? " with a label" : "",
         " is left to train on");
  }
  return EncodedGraph::Fit(graph, {.both_directions = options.both_directions,
                                   .time_aware = options.time_aware,
                                   .edge_columns = options.edge_columns,
                                   .hidden = lists.hidden,
                                   .for_edges = EdgeExamples{train, options.label}});
}

}  // namespace

EdgeSetState::EdgeSetState(const Graph& stored, EdgeSetOptions given, const FittedEncoders* fitted)
    : graph(stored),
      options(std::move(given)),
      nodes(graph),
      lists(graph, nodes, options),
      inputs(fitted != nullptr ? EncodedGraph(graph, *fitted, lists.hidden)
                               : FitToLinks(graph, lists, options)) {
  if (lists.timed && !inputs.shape().timed) {
    Fail(ErrorCode::kFailedPrecondition, "the model was trained on edges without times; import ",
         "this graph without them too");
  }
  Require(fitted == nullptr || fitted->tensors.contains(kEmbeddedTensor),
          "these encoders are not those of an EdgeSet");
  embedded = fitted != nullptr ? fitted->tensors.at(kEmbeddedTensor)
                               : nodes.ChooseEmbedded(inputs.edges());
  embedded_here = nodes.AssignRows(embedded);
  for (const auto& [source, target] : lists.ends) candidates_by_type[target];
  for (const NodeId node : nodes.ids()) {
    const auto found = candidates_by_type.find(nodes.TypeOf(node));
    if (found == candidates_by_type.end()) continue;
    found->second.push_back(node);
    candidates.push_back(node);
  }
}

Array<NodeId> EdgeSetState::Sources() const {
  Array<NodeId> sources;
  std::ranges::copy_if(nodes.ids(), std::back_inserter(sources), [&](NodeId node) {
    return std::ranges::count(std::views::keys(lists.ends), nodes.TypeOf(node)) > 0;
  });
  return sources;
}

FittedEncoders EdgeSetState::EncodersWithNewNodes() const {
  FittedEncoders fitted = inputs.encoders();
  std::vector<double>& tokens = fitted.tensors[kEmbeddedTensor] = embedded;
  const absl::flat_hash_set<double> known(embedded.begin(), embedded.end());
  std::ranges::copy_if(nodes.ChooseEmbedded(inputs.edges()), std::back_inserter(tokens),
                       [&](double token) { return !known.contains(token); });
  return fitted;
}

EdgeBatch EdgeSetState::SampleNodes(std::span<const NodeId> seeds, EdgeView view,
                                    const EdgeBatchOptions& batches, const RandomKey& key) const {
  Batch batch = inputs.Sample(seeds, batches.fanouts, key,
                              view.FilterFor(seeds.size(), inputs.shape().timed));
  const at::Tensor rows = Uploaded(batches.device, ToTensor(nodes.RowsOf(batch.nodes)));
  return {ToTensors(std::move(batch), batches.device), rows};
}

}  // namespace internal

EdgeSet::EdgeSet(const Graph& graph, const EdgeSetOptions& options)
    : state_(std::make_shared<internal::EdgeSetState>(graph, options, nullptr)) {}

EdgeSet::EdgeSet(const Graph& graph, const EdgeSetOptions& options, const FittedEncoders& encoders)
    : state_(std::make_shared<internal::EdgeSetState>(graph, options, &encoders)) {}

FittedEncoders EdgeSet::encoders() const {
  FittedEncoders fitted = inputs().encoders();
  fitted.tensors[internal::kEmbeddedTensor] = state_->embedded;
  return fitted;
}

const EncodedGraph& EdgeSet::inputs() const { return state_->inputs; }
int64_t EdgeSet::embedding_rows() const { return std::ssize(state_->embedded) + 1; }
EdgeSplit EdgeSet::split() const { return state_->lists.split; }
bool EdgeSet::symmetric() const { return state_->lists.symmetric; }

const std::vector<Link>& EdgeSet::links(const std::string& split) const {
  const auto found = state_->lists.by_split.find(split);
  if (found != state_->lists.by_split.end()) return found->second;
  internal::Fail(ErrorCode::kNotFound, "the splits of edges are train, val, test and other, not ",
                 internal::Quoted(split));
}

bool EdgeSet::bipartite() const {
  return std::ranges::none_of(state_->lists.ends, [&](const auto& ends) {
    return state_->candidates_by_type.contains(ends.first);
  });
}

int64_t EdgeSet::batch_size() const {
  constexpr int64_t kLargest = 4096;
  const int64_t count = std::ssize(links("train"));
  // With times, a step's last links see nothing of its first, so steps are shorter.
  if (state_->lists.timed)
    return std::clamp<int64_t>(count / 200, std::min<int64_t>(1 + count / 10, 32), kLargest);
  return std::min(1 + count / 10, kLargest);
}

Splits<EdgeBatch> EdgeSet::Batches(const EdgeBatchOptions& options) const {
  internal::RequireInRange("the number of negatives", options.negatives, 1, 1 << 16);
  return {internal::LinkExamples(*this, "train", options),
          internal::LinkExamples(*this, "val", options),
          internal::LinkExamples(*this, "test", options)};
}

}  // namespace gannet
