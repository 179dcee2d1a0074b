#include <algorithm>
#include <iostream>
#include <map>

#include "base/quoted.h"
#include "cli/gannet/commands.h"
#include "cli/gannet/query_features.h"
#include "cli/gannet/query_json.h"
#include "gannet/blocks.h"
#include "gannet/subgraph.h"
#include "graph_engine/query/type_names.h"
#include "graph_engine/shard/request_checks.h"

namespace gannet::cli {
namespace {

using internal::Scope;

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
    const Array<TypeId> types = graph_.NodeTypes(nodes_);
    Json result = {{"types", JsonList(types)}, {"weights", JsonList(graph_.NodeWeights(nodes_))}};
    if (HasTypeNames(Scope::kNode)) result["type_names"] = TypeNames(Scope::kNode, types);
    return result;
  }

  Json Degrees() const { return {{"degrees", JsonList(graph_.Degrees(nodes_, Filter()))}}; }

  Json Neighbors() const {
    const bool features = !flags_.features.empty();
    const EdgeColumns columns{With("weights"), With("types") || features, With("times"),
                              With("positions") || features};
    const NeighborRows rows =
        graph_.SampleNeighbors(nodes_, {flags_.fanouts.empty() ? kAllNeighbors : flags_.fanouts[0],
                                        ChosenStrategy(),
                                        {flags_.seed},
                                        Filter(),
                                        columns,
                                        flags_.page_rank});
    Json result = {{"neighbors", Ragged(Names(rows.targets), rows.offsets)}};
    if (columns.weights) result["weights"] = Ragged(JsonList(rows.weights), rows.offsets);
    if (With("types")) AddEdgeTypes(rows.types, rows.offsets, result);
    if (columns.times) result["created"] = Ragged(JsonTimes(rows.created), rows.offsets);
    if (columns.times) result["removed"] = Ragged(JsonTimes(rows.removed), rows.offsets);
    if (With("positions")) result["positions"] = Ragged(JsonList(rows.positions), rows.offsets);
    if (features) AddEdgeFeatures(rows, result);
    return result;
  }

  // Several features are keyed by name, and one is the value itself.
  Json Features() const {
    FeaturePrinter printer(
        graph_.info(), Scope::kNode, graph_.NodeTypes(nodes_),
        [&](const FeatureRead& read) { graph_.ReadNodeFeatures(nodes_, {read}, times_); },
        flags_.sparse);
    if (flags_.all_columns) return {{"rows", printer.EveryColumn()}};
    if (flags_.features.size() == 1) return printer.Print(flags_.features[0]);
    Json result;
    if (flags_.features.empty()) {
      result = printer.Print("features");
      const std::vector<std::string> others = printer.ColumnsBeside("features");
      if (!others.empty()) result["other_columns"] = others;
    }
    for (const std::string& word : flags_.features) {
      for (const auto& [key, value] : printer.Print(word)) result[key][word] = value;
    }
    return result;
  }

  Json Subgraph() const {
    const SubGraphResult found =
        SubGraph(graph_, nodes_,
                 {flags_.hops, flags_.types, !flags_.no_reverse_edges, !flags_.no_self_loops});
    Json edges = Json::array();
    for (const LocalEdge& edge : found.edges) edges.push_back({edge.source, edge.target});
    return {
        {"nodes", Names(found.nodes)}, {"edges", edges}, {"seeds", JsonList(found.seed_positions)}};
  }

  Json SampledBlocks() const {
    BlockOptions options{flags_.fanouts, ChosenStrategy(), {flags_.seed},
                         Filter(),       With("weights"),  With("types")};
    options.page_rank = flags_.page_rank;
    options.edge_times = With("times");
    for (const std::string& word : flags_.features) {
      options.edge_features.emplace_back(BlockFeature(word).name);
    }
    const Blocks found = SampleBlocks(graph_, nodes_, options);
    Json result = {{"nodes", Names(found.nodes)}, {"seeds", JsonList(found.seed_positions)}};
    if (!times_.empty()) result["times"] = JsonList(found.times);
    for (const Block& block : found.blocks) {
      Json entry = {{"columns", Ragged(JsonList(block.columns), block.offsets)}};
      if (options.edge_weights) entry["weights"] = Ragged(JsonList(block.weights), block.offsets);
      if (options.edge_types) AddEdgeTypes(block.types, block.offsets, entry);
      if (options.edge_times) entry["created"] = Ragged(JsonTimes(block.created), block.offsets);
      if (options.edge_times) entry["removed"] = Ragged(JsonTimes(block.removed), block.offsets);
      for (size_t i = 0; i < block.features.size(); ++i) {
        const int64_t width = graph_.EdgeFeatureInfo(options.edge_features[i]).width;
        entry["edge_features"][flags_.features[i]] =
            Ragged(Rectangular(JsonList(block.features[i]), width), block.offsets);
      }
      result["blocks"].push_back(entry);
    }
    for (const std::string& word : flags_.features) {
      const FeatureInfo& feature = BlockFeature(word);
      for (const ColumnInfo& column : feature.columns) {
        result["edge_columns"][word].push_back(column.name);
      }
      if (!feature.classes.empty()) result["edge_classes"][word] = feature.classes;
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
    Json result = {{"edges", Rectangular(Names(ends), 2)}, {"types", JsonList(edges.types)}};
    if (HasTypeNames(Scope::kEdge)) result["type_names"] = TypeNames(Scope::kEdge, edges.types);
    return result;
  }

 private:
  bool With(const char* column) const { return std::ranges::count(flags_.with, column) > 0; }
  Strategy ChosenStrategy() const { return internal::kStrategyNames.Parse(flags_.strategy); }
  EdgeFilter Filter() const { return {flags_.types, times_, excluded_}; }
  DrawOptions Draw() const { return {flags_.count, ChosenStrategy(), flags_.types, {flags_.seed}}; }

  Json Names(std::span<const NodeId> nodes) const {
    return graph_.info().named ? Json(graph_.Names(nodes)) : JsonList(nodes);
  }

  bool HasTypeNames(Scope scope) const {
    return !internal::TypeNamesOf(graph_.info(), scope).empty();
  }

  Json TypeNames(Scope scope, std::span<const TypeId> types) const {
    const std::vector<std::string>& names = internal::TypeNamesOf(graph_.info(), scope);
    Json list = Json::array();
    for (const TypeId type : types) list.push_back(NameOrNull(names, type));
    return list;
  }

  void AddEdgeTypes(std::span<const TypeId> types, std::span<const int64_t> offsets,
                    Json& result) const {
    result["types"] = Ragged(JsonList(types), offsets);
    if (!HasTypeNames(Scope::kEdge)) return;
    result["type_names"] = Ragged(TypeNames(Scope::kEdge, types), offsets);
  }

  void AddEdgeFeatures(const NeighborRows& rows, Json& result) const {
    Array<EdgeId> edges;
    Array<Time> times;
    for (int64_t row = 0; row < rows.rows(); ++row) {
      for (int64_t i = rows.offsets[row]; i < rows.offsets[row + 1]; ++i) {
        edges.push_back({nodes_[row], rows.positions[i]});
        if (!times_.empty()) times.push_back(times_[row]);
      }
    }
    FeaturePrinter printer(
        graph_.info(), Scope::kEdge, rows.types,
        [&](const FeatureRead& read) { graph_.ReadEdgeFeatures(edges, {read}, times); },
        /*sparse=*/false);
    for (const std::string& word : flags_.features) {
      for (const auto& [key, value] : printer.Print(word)) {
        const bool for_each_edge = key == "features" || key == "class_names";
        result["edge_" + key][word] = for_each_edge ? Ragged(value, rows.offsets) : value;
      }
    }
  }

  const FeatureInfo& BlockFeature(const std::string& word) const {
    const FeatureChoice choice = ChooseFeature(graph_.info(), Scope::kEdge, word);
    const FeatureSlice& slice = choice.slices[0];
    internal::Require(slice.feature->kind != FeatureKind::kString,
                      "a block holds only numbers; for ", internal::Quoted(word),
                      ", use the query neighbors or sample");
    internal::Require(choice.slices.size() == 1 && slice.width == slice.feature->width,
                      "a block holds whole features, such as ",
                      internal::Quoted(slice.feature->name), "; for ", internal::Quoted(word),
                      ", use the query neighbors or sample");
    return *slice.feature;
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
