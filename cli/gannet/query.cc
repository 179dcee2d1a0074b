#include <algorithm>
#include <array>
#include <charconv>
#include <iostream>
#include <map>

#include "base/json.h"
#include "cli/gannet/commands.h"
#include "gannet/blocks.h"
#include "gannet/subgraph.h"
#include "graph_engine/query/feature_writer.h"
#include "graph_engine/shard/request_checks.h"

namespace gannet::cli {
namespace {

using internal::Json;

// A float with its own shortest digits: 0.1, where widening it would print 0.10000000149.
Json Value(float value) {
  std::array<char, 32> text{};
  double shortest = 0;
  std::from_chars(text.begin(), std::to_chars(text.begin(), text.end(), value).ptr, shortest);
  return shortest;
}

template <class T>
Json Value(const T& value) {
  return value;
}

template <class Range>
Json List(const Range& values) {
  Json list = Json::array();
  for (const auto& value : values) list.push_back(Value(value));
  return list;
}

Json Ragged(const Json& flat, std::span<const int64_t> offsets) {
  Json rows = Json::array();
  for (size_t row = 0; row + 1 < offsets.size(); ++row) {
    rows.push_back(Json::array_t(flat.begin() + offsets[row], flat.begin() + offsets[row + 1]));
  }
  return rows;
}

Json Rectangular(const Json& flat, int64_t width) {
  Array<int64_t> offsets;
  for (int64_t at = 0; at <= std::ssize(flat); at += width) offsets.push_back(at);
  return Ragged(flat, offsets);
}

// The times that stand for "no time" print as null.
Json Times(std::span<const Time> times) {
  Json list = Json::array();
  for (const Time time : times)
    list.push_back(time == kAlways || time == kNever ? Json() : Json(time));
  return list;
}

class Asker {
 public:
  explicit Asker(const QueryFlags& flags) : flags_(flags), graph_(flags.graph.Open()) {
    std::vector<std::string> names = flags.nodes;
    names.insert(names.end(), flags.single_nodes.begin(), flags.single_nodes.end());
    nodes_ = graph_.Ids(names);
    times_ = flags.times.size() == 1 ? std::vector(nodes_.size(), flags.times[0]) : flags.times;
    const Array<NodeId> ends = graph_.Ids(flags.excluded);
    internal::Require(ends.size() % 2 == 0, "--exclude takes a source and a target for each edge");
    for (size_t i = 0; i < ends.size(); i += 2) excluded_.push_back({ends[i], ends[i + 1]});
  }

  Json Nodes() const { return {{"nodes", Names(graph_.Nodes(flags_.split))}}; }

  Json Types() const {
    return {{"types", List(graph_.NodeTypes(nodes_))},
            {"weights", List(graph_.NodeWeights(nodes_))}};
  }

  Json Degrees() const { return {{"degrees", List(graph_.Degrees(nodes_, Filter()))}}; }

  Json Neighbors() const {
    const EdgeColumns columns{With("weights"), With("types"), With("times"),
                              With("positions") || !flags_.features.empty()};
    const NeighborRows rows =
        graph_.SampleNeighbors(nodes_, {flags_.fanouts.empty() ? kAllNeighbors : flags_.fanouts[0],
                                        ChosenStrategy(),
                                        {flags_.seed},
                                        Filter(),
                                        columns,
                                        flags_.page_rank});
    Json result = {{"neighbors", Ragged(Names(rows.targets), rows.offsets)}};
    if (columns.weights) result["weights"] = Ragged(List(rows.weights), rows.offsets);
    if (columns.types) result["types"] = Ragged(List(rows.types), rows.offsets);
    if (columns.times) result["created"] = Ragged(Times(rows.created), rows.offsets);
    if (columns.times) result["removed"] = Ragged(Times(rows.removed), rows.offsets);
    if (With("positions")) result["positions"] = Ragged(List(rows.positions), rows.offsets);
    for (const std::string& feature : flags_.features) {
      result["edge_features"][feature] = Ragged(EdgeFeature(feature, rows), rows.offsets);
    }
    return result;
  }

  // Several features are keyed by name, and one is the value itself.
  Json Features() const {
    const auto one = [&](const FeatureKey& key) {
      return Feature(
          graph_.NodeFeatureInfo(key),
          [&](const FeatureRead& read) { graph_.ReadNodeFeatures(nodes_, {read}, times_); },
          nodes_.size());
    };
    if (flags_.features.size() <= 1) {
      return {{"features", one(flags_.features.empty() ? "features" : Key(flags_.features[0]))}};
    }
    Json result;
    for (const std::string& feature : flags_.features)
      result["features"][feature] = one(Key(feature));
    return result;
  }

  Json Subgraph() const {
    const SubGraphResult found =
        SubGraph(graph_, nodes_,
                 {flags_.hops, flags_.types, !flags_.no_reverse_edges, !flags_.no_self_loops});
    Json edges = Json::array();
    for (const LocalEdge& edge : found.edges) edges.push_back({edge.source, edge.target});
    return {{"nodes", Names(found.nodes)}, {"edges", edges}, {"seeds", List(found.seed_positions)}};
  }

  Json SampledBlocks() const {
    BlockOptions options{flags_.fanouts, ChosenStrategy(), {flags_.seed},
                         Filter(),       With("weights"),  With("types")};
    options.page_rank = flags_.page_rank;
    options.edge_times = With("times");
    for (const std::string& feature : flags_.features)
      options.edge_features.push_back(Key(feature));
    const Blocks found = SampleBlocks(graph_, nodes_, options);
    Json result = {{"nodes", Names(found.nodes)}, {"seeds", List(found.seed_positions)}};
    if (!times_.empty()) result["times"] = List(found.times);
    for (const Block& block : found.blocks) {
      Json entry = {{"columns", Ragged(List(block.columns), block.offsets)}};
      if (options.edge_weights) entry["weights"] = Ragged(List(block.weights), block.offsets);
      if (options.edge_types) entry["types"] = Ragged(List(block.types), block.offsets);
      if (options.edge_times) entry["created"] = Ragged(Times(block.created), block.offsets);
      if (options.edge_times) entry["removed"] = Ragged(Times(block.removed), block.offsets);
      for (size_t i = 0; i < block.features.size(); ++i) {
        const int64_t width = graph_.EdgeFeatureInfo(options.edge_features[i]).width;
        entry["edge_features"][flags_.features[i]] =
            Ragged(Rectangular(List(block.features[i]), width), block.offsets);
      }
      result["blocks"].push_back(entry);
    }
    return result;
  }

  Json Walk() const {
    WalkOptions options = flags_.walk;
    options.key = {flags_.seed};
    options.filter = Filter();
    const Walks walks = graph_.RandomWalks(nodes_, options);
    return {{"walks", Ragged(Names(walks.nodes), walks.offsets)}};
  }

  Json DrawNodes() const { return {{"nodes", Names(graph_.SampleNodes(Draw()))}}; }

  Json DrawEdges() const {
    const DrawnEdges edges = graph_.SampleEdges(Draw());
    Array<NodeId> ends;
    for (size_t i = 0; i < edges.ids.size(); ++i) {
      ends.insert(ends.end(), {edges.ids[i].source, edges.targets[i]});
    }
    return {{"edges", Rectangular(Names(ends), 2)}, {"types", List(edges.types)}};
  }

 private:
  using Reader = std::function<void(const FeatureRead&)>;

  bool With(const char* column) const { return std::ranges::count(flags_.with, column) > 0; }
  Strategy ChosenStrategy() const { return internal::kStrategyNames.Parse(flags_.strategy); }
  EdgeFilter Filter() const { return {flags_.types, times_, excluded_}; }
  DrawOptions Draw() const { return {flags_.count, ChosenStrategy(), flags_.types, {flags_.seed}}; }

  Json Names(std::span<const NodeId> nodes) const {
    return graph_.info().named ? Json(graph_.Names(nodes)) : List(nodes);
  }

  // A number, unless a feature has that as its name.
  FeatureKey Key(const std::string& text) const {
    const auto named = [&](const auto& features) {
      return std::ranges::count(features, text, &FeatureInfo::name) > 0;
    };
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    const bool name = std::to_string(number) != text || named(graph_.info().node_features) ||
                      named(graph_.info().edge_features);
    return name ? FeatureKey(text) : FeatureKey(number);
  }

  Json EdgeFeature(const std::string& feature, const NeighborRows& rows) const {
    Array<EdgeId> edges;
    Array<Time> times;
    for (int64_t row = 0; row < rows.rows(); ++row) {
      for (int64_t i = rows.offsets[row]; i < rows.offsets[row + 1]; ++i) {
        edges.push_back({nodes_[row], rows.positions[i]});
        if (!times_.empty()) times.push_back(times_[row]);
      }
    }
    return Feature(
        graph_.EdgeFeatureInfo(Key(feature)),
        [&](const FeatureRead& read) { graph_.ReadEdgeFeatures(edges, {read}, times); },
        edges.size());
  }

  Json Feature(const FeatureInfo& info, const Reader& read, size_t rows) const {
    if (info.kind == FeatureKind::kString) {
      std::vector<std::string> strings;
      read({info.name, &strings});
      return strings;
    }
    if (info.dtype == DType::kUInt64) return Numbers<uint64_t>(info, read, rows);
    if (info.dtype == DType::kFloat64) return Numbers<double>(info, read, rows);
    return info.dtype < DType::kUInt64 ? Numbers<int64_t>(info, read, rows)
                                       : Numbers<float>(info, read, rows);
  }

  template <class T>
  Json Numbers(const FeatureInfo& info, const Reader& read, size_t rows) const {
    if (!flags_.sparse) {
      Array<T> values(internal::DenseElements(static_cast<int64_t>(rows), info));
      read({info.name, values});
      return Rectangular(List(values), info.width);
    }
    SparseRows sparse{.dtype = DTypeOf<T>()};
    read({info.name, &sparse});
    Json entries = Json::array();
    for (size_t i = 0; i < sparse.indices.size(); ++i) {
      entries.push_back({sparse.indices[i], Value(sparse.Values<T>()[i])});
    }
    return Ragged(entries, sparse.offsets);
  }

  const QueryFlags& flags_;
  Graph graph_;
  Array<NodeId> nodes_;
  std::vector<Time> times_;
  std::vector<NodePair> excluded_;
};

}  // namespace

void Query(const std::string& kind, const QueryFlags& flags) {
  static const std::map<std::string, Json (Asker::*)() const> kKinds{
      {"nodes", &Asker::Nodes},
      {"types", &Asker::Types},
      {"degrees", &Asker::Degrees},
      {"neighbors", &Asker::Neighbors},
      {"sample", &Asker::Neighbors},
      {"features", &Asker::Features},
      {"subgraph", &Asker::Subgraph},
      {"blocks", &Asker::SampledBlocks},
      {"walk", &Asker::Walk},
      {"sample-nodes", &Asker::DrawNodes},
      {"sample-edges", &Asker::DrawEdges}};
  std::cout << internal::JsonText((Asker(flags).*kKinds.at(kind))()) << '\n';
}

}  // namespace gannet::cli
