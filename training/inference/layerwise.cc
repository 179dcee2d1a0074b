#include "training/inference/layerwise.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>

#include "base/fail.h"
#include "base/memory_limit.h"
#include "base/prefetch.h"
#include "base/temporary_folder.h"
#include "client/read_features.h"
#include "gannet/graph_builder.h"
#include "gannet/loader.h"
#include "graph_engine/build/scratch.h"
#include "graph_engine/query/engine.h"
#include "graph_engine/query/split_reader.h"

namespace gannet::internal {
namespace {

using Nodes = std::span<const NodeId>;

constexpr size_t kNodesInAPiece = 8192;

template <class Action>
void ForEachRun(Nodes nodes, const Action& action) {
  for (size_t first = 0; first < nodes.size(); first += kNodesInAPiece) {
    action(nodes.subspan(first, std::min(kNodesInAPiece, nodes.size() - first)));
  }
}

// Nodes in ascending order.
class NodeList {
 public:
  NodeList(Scratch& scratch, int64_t capacity) : table_(scratch, capacity) {}

  void Append(Nodes more) {
    std::ranges::copy(more, table_.begin() + size_);
    size_ += more.size();
  }
  void SortAndMerge() {
    std::sort(table_.begin(), table_.begin() + size_);
    size_ = std::unique(table_.begin(), table_.begin() + size_) - table_.begin();
  }
  Nodes nodes() const { return {table_.data(), size_}; }

 private:
  Table<NodeId> table_;
  size_t size_ = 0;
};

// A layer's output: a row of numbers for each of some nodes.
class RowStore {
 public:
  RowStore(Scratch& scratch, Nodes nodes, int64_t width)
      : nodes_(nodes), width_(width), table_(scratch, nodes.size() * width) {}
  // Takes over the rows of all the nodes.
  RowStore(Nodes nodes, LayerOutput output)
      : nodes_(nodes), width_(output.width), whole_(std::move(output.values)) {}

  int64_t width() const { return width_; }

  // In the order of the nodes.
  void Append(std::span<const std::byte> rows) {
    std::ranges::copy(rows, reinterpret_cast<std::byte*>(table_.data()) + filled_bytes_);
    filled_bytes_ += rows.size();
  }

  Array<float> Read(Nodes wanted) const {
    constexpr int64_t kRowsWorthAThread = 2048;
    Array<float> rows(wanted.size() * width_);
    at::parallel_for(0, std::ssize(wanted), kRowsWorthAThread, [&](int64_t begin, int64_t end) {
      Copy(wanted.subspan(begin, end - begin), &rows[begin * width_]);
    });
    return rows;
  }

  // Read, for the last time.
  Array<float> Take(Nodes wanted) {
    if (whole_.empty() || !std::ranges::equal(wanted, nodes_)) return Read(wanted);
    return std::move(whole_);
  }

 private:
  const float* RowOf(NodeId node) const {
    const auto distance = [&](NodeId id) {
      return static_cast<uint64_t>(id) - static_cast<uint64_t>(nodes_.front());
    };
    const bool without_gaps = distance(nodes_.back()) + 1 == nodes_.size();
    const size_t place =
        without_gaps ? distance(node) : std::ranges::lower_bound(nodes_, node) - nodes_.begin();
    if (place >= nodes_.size()) Fail(ErrorCode::kDataLoss, "the graph does not list node ", node);
    return (whole_.empty() ? table_.data() : whole_.data()) + place * width_;
  }

  void Copy(Nodes wanted, float* to) const {
    constexpr size_t kRowsAhead = 8;
    std::vector<const float*> rows(wanted.size());
    std::ranges::transform(wanted, rows.begin(), [this](NodeId node) { return RowOf(node); });
    for (size_t i = 0; i < rows.size(); ++i) {
      if (i + kRowsAhead < rows.size()) {
        PrefetchRow(rows[i + kRowsAhead], width_ * int64_t{sizeof(float)});
      }
      std::copy_n(rows[i], width_, to + i * width_);
    }
  }

  Nodes nodes_;
  int64_t width_;
  Table<float> table_;  // One of these two has the rows.
  Array<float> whole_;
  size_t filled_bytes_ = 0;
};

// The edges that a batch in the subgraph shape has, for the whole graph.
Graph WithReversesAndLoops(const Graph& graph, const TypeList& edge_types,
                           const std::filesystem::path& scratch) {
  const TemporaryFolder folder(scratch);
  GraphBuilder builder(folder.path() / "graph", {.rules = {.undirected = true}});
  for (SplitReader reader(graph, kAllNodes, kNodesInAPiece); reader.Next();) {
    const NeighborRows rows = graph.Neighbors(reader.nodes(), {.types = edge_types});
    for (int64_t row = 0; row < rows.rows(); ++row) {
      const NodeId node = reader.nodes()[row];
      builder.AddNode({.id = node});
      builder.AddEdge({node, node});
      for (const NodeId target : rows.Row(row)) builder.AddEdge({node, target});
    }
  }
  builder.Finish();
  return Graph::Open(folder.path() / "graph");
}

Graph EdgesFor(const Graph& graph, const LayeredModel& model,
               const std::filesystem::path& scratch) {
  if (model.inputs) return model.inputs->edges();
  if (model.query.shape != BatchShape::kSubGraph) return graph;
  return WithReversesAndLoops(graph, model.query.edge_types, scratch);
}

// One block with every edge of its rows, and no features of nodes.
GATQueryOptions OneWholeHop(GATQueryOptions options) {
  if (options.shape ==
      BatchShape::kSubGraph) {  // WithReversesAndLoops has other types and degrees.
    options.edge_types.clear();
    options.degrees = false;
  }
  options.features = std::nullopt;
  options.label = std::nullopt;
  options.fanouts = {kAllNeighbors};
  options.strategy = Strategy::kUniform;
  options.shape = BatchShape::kBlocks;
  options.capacity = std::nullopt;
  options.pad = false;
  return options;
}

bool FitsInOnePiece(const Graph& graph, const Graph& edges, const LayeredModel& model,
                    const InferenceOptions& options, int64_t memory) {
  constexpr double kRowsHeldForANode = 10;
  constexpr double kBytesForAnEdge = 40;
  if (!model.light_edges || options.attention || options.workers.size() > 1 ||
      Engine::Of(graph).remote() != nullptr) {
    return false;
  }
  const auto nodes = static_cast<double>(graph.info().nodes);
  const auto links = static_cast<double>(edges.info().edges);
  const double bytes =
      nodes * kRowsHeldForANode * sizeof(float) * static_cast<double>(model.widest) +
      links * kBytesForAnEdge;
  return nodes + 2 * links < INT32_MAX && bytes < static_cast<double>(memory) / 3;
}

// Without attention weights.
LayerPiece RowsOfPiece(const LayerPiece& piece, int64_t first, int64_t count) {
  const int64_t width = piece.output.width;
  const auto nodes = piece.nodes.begin() + first;
  const auto values = piece.output.values.begin() + first * width;
  return {.layer = piece.layer,
          .last = piece.last,
          .rows = count,
          .nodes = {nodes, nodes + count},
          .output = {width, {values, values + count * width}}};
}

class LayerwisePass {
 public:
  LayerwisePass(const Graph& graph, const LayeredModel& model, const Graph& edges, int64_t memory,
                const InferenceOptions& options, const TakePiece& take)
      : graph_(graph),
        model_(model),
        options_(options),
        take_(take),
        subgraph_(model.query.shape == BatchShape::kSubGraph),
        one_piece_(FitsInOnePiece(graph, edges, model, options, memory)),
        edges_(edges),
        one_hop_(edges_, OneWholeHop(model.query)),
        scratch_(options.scratch, memory / 2 / options.workers.size()) {}

  void Run() {
    std::vector<Nodes> targets;
    targets.reserve(options_.splits.size());
    for (const std::string& split : options_.splits)
      targets.push_back(options_.nodes ? *options_.nodes : List(split));
    if (std::ranges::all_of(targets, &Nodes::empty)) return;

    const int64_t last = model_.layers - 1;
    std::vector<Nodes> rows(last);
    for (int64_t layer = last - 1; layer >= 0; --layer) {
      rows[layer] = layer + 1 == last ? WithNeighbors(targets) : WithNeighbors({rows[layer + 1]});
    }
    for (int64_t layer = 0; layer < last; ++layer) ComputeHiddenLayer(layer, rows[layer]);
    for (size_t i = 0; i < targets.size(); ++i) ComputeLastLayer(options_.splits[i], targets[i]);
  }

 private:
  Nodes List(const std::string& split) {
    NodeList& list = lists_.emplace_back(scratch_, SplitSize(graph_, split));
    for (SplitReader reader(graph_, split); reader.Next();) list.Append(reader.nodes());
    return list.nodes();
  }

  // Or all nodes, where finding these would save little.
  Nodes WithNeighbors(const std::vector<Nodes>& sets) {
    const int64_t all = graph_.info().nodes;
    if (sets.size() == 1 && std::ssize(sets[0]) == all) return sets[0];
    int64_t most = 0;
    for (const Nodes nodes : sets) {
      ForEachRun(nodes, [&](Nodes run) {
        for (const int64_t degree : edges_.Degrees(run)) most += degree + 1;
      });
    }
    const bool chosen_attention = options_.attention && options_.nodes;  // Of their edges alone.
    if (!chosen_attention && (options_.attention || most >= all))
      return List(std::string(kAllNodes));
    NodeList& list = lists_.emplace_back(scratch_, most);
    for (const Nodes nodes : sets) {
      list.Append(nodes);
      for (const Nodes piece : Pieces(nodes)) list.Append(edges_.Neighbors(piece).targets);
    }
    list.SortAndMerge();
    return list.nodes();
  }

  // Runs of nodes that have few enough edges together, or are one node.
  std::vector<Nodes> Pieces(Nodes nodes) const {
    if (one_piece_ && !nodes.empty()) return {nodes};
    const int64_t most_edges = options_.piece_values / model_.widest;
    std::vector<Nodes> pieces;
    ForEachRun(nodes, [&](Nodes run) {
      const Array<int64_t> degrees = edges_.Degrees(run);
      for (size_t begin = 0, end = 0; begin < run.size(); begin = end) {
        int64_t edges = degrees[end++] + 1;
        while (end < run.size() && (edges += degrees[end] + 1) <= most_edges) ++end;
        pieces.push_back(run.subspan(begin, end - begin));
      }
    });
    return pieces;
  }

  // The first layer reads the graph's features, and the others the output of the layer before.
  Batch Neighborhood(int64_t layer, Nodes rows) {
    Batch batch =
        model_.inputs ? model_.inputs->SampleEdges(rows, {kAllNeighbors}) : one_hop_(rows);
    if (subgraph_ && model_.query.degrees) {
      batch.degrees = graph_.Degrees(batch.nodes, {.types = model_.query.edge_types});
    }
    model_.adapter.AdaptEdges(batch);
    if (before_) {
      batch.feature_width = before_->width();
      const bool read_again = !one_piece_ || (layer + 1 == model_.layers &&
                                              (options_.embeddings || options_.splits.size() > 1));
      batch.features = read_again ? before_->Read(batch.nodes) : before_->Take(batch.nodes);
    } else if (model_.inputs) {
      model_.inputs->EncodeNodes(batch);
    } else if (model_.query.features) {
      ReadFeatures(graph_, *model_.query.features, model_.adapter.form(),
                   model_.query.missing_value, batch);
      model_.adapter.AdaptNodes(batch);
    }
    return batch;
  }

  LayerPiece Compute(int64_t layer, Nodes rows) {
    Batch batch = Neighborhood(layer, rows);
    LayerPiece piece{.layer = layer,
                     .last = layer + 1 == model_.layers,
                     .rows = std::ssize(rows),
                     .nodes = batch.nodes};
    piece.output = model_.apply(layer, std::move(batch), options_.attention);
    return piece;
  }

  // After each round of pieces, every worker gets the rows of all.
  void ComputeHiddenLayer(int64_t layer, Nodes nodes) {
    if (one_piece_) {
      LayerPiece piece = Compute(layer, nodes);
      take_(piece);
      before_.emplace(nodes, std::move(piece.output));
      return;
    }
    const Workers& workers = options_.workers;
    const std::vector<Nodes> pieces = Pieces(nodes);
    std::optional<RowStore> store;
    for (size_t round = 0; round < pieces.size(); round += workers.size()) {
      std::string mine;
      if (const size_t i = round + workers.rank(); i < pieces.size()) {
        const LayerPiece piece = Compute(layer, pieces[i]);
        const Array<float>& values = piece.output.values;
        mine.assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
        take_(piece);
      }
      const std::vector<std::string> parts = workers.Gather(mine);
      // The first piece tells every worker how wide the layer is.
      if (!store)
        store.emplace(scratch_, nodes, parts[0].size() / sizeof(float) / pieces[0].size());
      for (const std::string& rows : parts) store->Append(std::as_bytes(std::span(rows)));
    }
    before_ = std::move(store);
  }

  void ComputeLastLayer(const std::string& split, Nodes nodes) {
    const std::vector<Nodes> pieces = Pieces(nodes);
    for (size_t i = options_.workers.rank(); i < pieces.size(); i += options_.workers.size()) {
      LayerPiece piece = Compute(model_.layers - 1, pieces[i]);
      if (pieces[i].size() <= kNodesInAPiece) {
        HandOver(std::move(piece), split);
        continue;
      }
      // In runs, so that a writer holds little at a time, and can be stopped.
      ForEachRun(pieces[i], [&](Nodes run) {
        HandOver(RowsOfPiece(piece, run.data() - pieces[i].data(), std::ssize(run)), split);
      });
    }
  }

  void HandOver(LayerPiece piece, const std::string& split) const {
    piece.split = split;
    if (before_ && options_.embeddings) {
      piece.inputs = before_->Read(std::span(piece.nodes).first(piece.rows));
    }
    take_(piece);
  }

  const Graph& graph_;
  const LayeredModel& model_;
  const InferenceOptions& options_;
  const TakePiece& take_;
  bool subgraph_;
  bool one_piece_;
  Graph edges_;  // Along which nodes gather.
  GATQuery one_hop_;
  Scratch scratch_;
  std::deque<NodeList> lists_;
  std::optional<RowStore> before_;
};

}  // namespace

Inference ByLayer(Graph graph, LayeredModel model) {
  struct Edges {
    std::mutex mutex;
    std::optional<Graph> graph;
  };
  return [graph = std::move(graph), model = std::move(model), kept = std::make_shared<Edges>(),
          memory = MemoryLimit()](const InferenceOptions& options, const TakePiece& take) {
    std::unique_lock lock(kept->mutex);
    if (!kept->graph) kept->graph = EdgesFor(graph, model, options.scratch);
    const Graph edges = *kept->graph;
    lock.unlock();
    LayerwisePass(graph, model, edges, memory, options, take).Run();
  };
}

}  // namespace gannet::internal
