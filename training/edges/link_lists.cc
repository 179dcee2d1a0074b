#include "training/edges/link_lists.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/pieces.h"
#include "base/random.h"
#include "encoders/columns.h"
#include "encoders/edge_labels.h"
#include "encoders/hidden_edges.h"
#include "graph_engine/query/engine.h"
#include "graph_engine/query/split_reader.h"
#include "graph_engine/schema.h"
#include "training/inputs/run_splits.h"

namespace gannet::internal {
namespace {

std::vector<std::string> EdgeSplitNames() { return {"train", "val", "test"}; }

std::vector<TypeId> ChosenRelations(const Graph& graph, const EdgeSetOptions& options) {
  if (!options.relation.empty()) return {graph.EdgeType(options.relation)};
  const FeatureInfo* label = FeatureNamed(graph.info().edge_features, "label");
  std::vector<TypeId> relations;
  for (const auto& [type, count] : graph.info().edges_by_type) {
    if (!options.label || label == nullptr || IsForType(*label, type)) relations.push_back(type);
  }
  return relations;
}

bool JoinsTwoTypes(const GraphInfo& info, TypeId relation) {
  return relation < std::ssize(info.edge_type_ends) &&
         info.edge_type_ends[relation].source != info.edge_type_ends[relation].target;
}

// Of an undirected edge's two copies, one: that in the declared direction, or from the lower id.
// A loop is no link to predict.
std::vector<Link> ReadLinks(const Graph& graph, const NodeTable& nodes, const TypeList& relations,
                            bool undirected, bool loops) {
  const GraphInfo& info = graph.info();
  std::vector<Link> links;
  for (SplitReader reader(graph, kAllNodes, 4096); reader.Next();) {
    const NeighborRows rows =
        graph.Neighbors(reader.nodes(), {.types = relations},
                        {.weights = true, .types = true, .times = true, .positions = true});
    for (int64_t row = 0; row < rows.rows(); ++row) {
      for (int64_t i = rows.offsets[row]; i < rows.offsets[row + 1]; ++i) {
        const Link link{reader.nodes()[row], rows.targets[i], rows.created[i],
                        rows.positions[i],   rows.types[i],   rows.weights[i]};
        const bool is_reverse =
            JoinsTwoTypes(info, link.type)
                ? nodes.TypeOf(link.source) != info.edge_type_ends[link.type].source
                : undirected && link.source > link.target;
        if (!is_reverse && (loops || link.source != link.target)) links.push_back(link);
      }
    }
  }
  return links;
}

std::vector<double> ValuesOfLinks(const Graph& graph, const std::vector<Link>& links,
                                  const char* feature, const std::vector<std::string>& classes) {
  constexpr size_t kAtOnce = size_t{1} << 18;
  std::vector<double> values;
  for (const std::span<const Link> some : Pieces(std::span(links), kAtOnce)) {
    Array<EdgeId> edges;
    Array<TypeId> types;
    for (const Link& link : some) {
      edges.push_back({link.source, link.position});
      types.push_back(link.type);
    }
    std::ranges::copy(EdgeLabels(graph, feature, classes, edges, types),
                      std::back_inserter(values));
  }
  return values;
}

// Both directions get one draw, and so do the repeats of an edge that has no time.
double DrawOfLink(const Link& link, const NodeTable& nodes, bool timed) {
  const uint64_t source = nodes.KeyOf(link.source);
  const uint64_t target = nodes.KeyOf(link.target);
  return Stream({}, Purpose::kShuffle)
      .Fork(std::min(source, target))
      .Fork(std::max(source, target))
      .Uniform(timed ? link.time : 0);
}

// With fewer than 3 times, nothing would have a past to learn from and a future to be tested on.
bool HaveAnOrder(const std::vector<Link>& links) {
  std::set<Time> times;
  for (const Link& link : links) {
    if (link.time != kAlways) times.insert(link.time);
    if (times.size() == 3) return true;
  }
  return false;
}

using LinksBySplit = std::map<std::string, std::vector<Link>>;

// A graph that gives no validation edges lends some of its training edges: with times, the latest.
void LendValidation(LinksBySplit& lists, const NodeTable& nodes, bool timed) {
  std::vector<Link>& train = lists["train"];
  if (!lists["val"].empty() || train.empty()) return;
  const Time last = train[train.size() * 9 / 10].time;
  const auto stays = [&](const Link& link) {
    return timed ? link.time <= last : DrawOfLink(link, nodes, timed) < 0.9;
  };
  const auto lent = std::ranges::stable_partition(train, stays);
  lists["val"].assign(lent.begin(), lent.end());
  train.erase(lent.begin(), lent.end());
}

// Returns false if the graph puts none of the links in a split.
bool DivideAsGiven(const Graph& graph, const std::vector<Link>& links, LinksBySplit& lists) {
  const std::vector<std::string> names = EdgeSplitNames();
  const std::vector<double> places = ValuesOfLinks(graph, links, "split", names);
  if (std::ranges::all_of(places, [](double place) { return std::isnan(place); })) return false;
  for (size_t i = 0; i < links.size(); ++i) {
    lists[std::isnan(places[i]) ? kOtherLinks : names[static_cast<size_t>(places[i])]].push_back(
        links[i]);
  }
  return true;
}

void DivideByTime(const std::vector<Link>& links, LinksBySplit& lists) {
  if (links.empty()) return;
  std::vector<Time> times;
  for (const Link& link : links) {
    if (link.time != kAlways) times.push_back(link.time);
  }
  if (times.empty()) {
    Fail(ErrorCode::kFailedPrecondition, "--split-by time needs edges with times; import the ",
         "graph with --time-column naming a column of the edge table");
  }
  const TimeCuts cuts(std::move(times), "edges");
  for (const Link& link : links) lists[cuts.SplitOf(link.time)].push_back(link);
}

// Returns the rule that it has followed.
EdgeSplit Divide(const Graph& graph, const NodeTable& nodes, std::vector<Link> links,
                 EdgeSplit rule, bool timed, LinksBySplit& lists) {
  if (rule == EdgeSplit::kDefault && DivideAsGiven(graph, links, lists)) {
    LendValidation(lists, nodes, timed);
    return rule;
  }
  if (rule == EdgeSplit::kDefault) rule = timed ? EdgeSplit::kTime : EdgeSplit::kRandom;
  if (rule == EdgeSplit::kTime) {
    DivideByTime(links, lists);
  } else if (rule == EdgeSplit::kRandom) {
    for (const Link& link : links) {
      const double draw = DrawOfLink(link, nodes, timed);
      const char* held_out = draw < 0.9 ? "val" : "test";
      lists[draw < 0.8 ? "train" : held_out].push_back(link);
    }
  } else {
    lists["train"] = std::move(links);
  }
  return rule;
}

// Hides the held-out links, and drops the training links that this hides too.
std::vector<Link> HoldOut(LinksBySplit& lists, bool timed) {
  std::vector<Link>& train = lists["train"];
  std::vector<Link> held_out = lists["val"];
  std::ranges::copy(lists["test"], std::back_inserter(held_out));
  if (held_out.empty()) return {};
  // No training link can see a later one, and a held-out one may see all that came before it.
  if (timed &&
      (train.empty() || train.back().time <= std::ranges::min(held_out, {}, &Link::time).time)) {
    return {};
  }
  const HiddenEdges hidden(held_out);
  std::erase_if(train,
                [&](const Link& link) { return hidden.Has(link.source, link.target, link.time); });
  return held_out;
}

void MergeRepeats(std::vector<Link>& links) {
  const auto pair = [](const Link& link) { return NodePair{link.source, link.target}; };
  std::ranges::stable_sort(links, {}, pair);
  links.erase(std::ranges::unique(links, {}, pair).begin(), links.end());
}

}  // namespace

LinkLists::LinkLists(const Graph& graph, const NodeTable& nodes, const EdgeSetOptions& options) {
  const GraphInfo& info = graph.info();
  if (info.edges == 0) Fail(ErrorCode::kFailedPrecondition, "the graph has no edges");
  const bool undirected = Engine::Of(graph).content().symmetric.value_or(false);
  symmetric = undirected;
  for (const TypeId relation : ChosenRelations(graph, options)) {
    relations.push_back(relation);
    if (JoinsTwoTypes(info, relation)) symmetric = false;
  }
  std::vector<Link> links =
      ReadLinks(graph, nodes, relations, undirected, options.label.has_value());
  if (options.label) {
    const std::vector<double> labels = ValuesOfLinks(graph, links, "label", options.label->classes);
    for (size_t i = 0; i < links.size(); ++i) links[i].label = labels[i];
  }
  for (const Link& link : links) {
    ends.emplace(nodes.TypeOf(link.source), nodes.TypeOf(link.target));
    if (symmetric) ends.emplace(nodes.TypeOf(link.target), nodes.TypeOf(link.source));
  }
  timed = options.time_aware && HaveAnOrder(links);
  if (timed) std::ranges::stable_sort(links, {}, &Link::time);

  const auto others = std::ranges::stable_partition(links, [&](const Link& link) {
    const bool lacks_label = options.label && std::isnan(link.label);
    const bool lacks_time = timed && link.time == kAlways;
    return !lacks_label && !lacks_time;
  });
  by_split = {{"train", {}}, {"val", {}}, {"test", {}}};
  by_split[kOtherLinks].assign(others.begin(), others.end());
  links.erase(others.begin(), others.end());
  split = Divide(graph, nodes, std::move(links), options.split, timed, by_split);
  if (timed) std::ranges::stable_sort(by_split[kOtherLinks], {}, &Link::time);
  for (auto& [name, list] : by_split) {
    if (timed) continue;
    for (Link& link : list) link.time = kAlways;
    if (!options.label) MergeRepeats(list);
  }
  hidden = HoldOut(by_split, timed);
}

}  // namespace gannet::internal
