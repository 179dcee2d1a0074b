#pragma once

#include <string>
#include <vector>

#include "encoders/items.h"
#include "encoders/model_edges.h"
#include "gannet/blocks.h"

namespace gannet::internal {

// What a model takes from the edges of its graph. It is settled when the encoders are fitted.
struct EdgePlan {
  std::vector<std::string> relations;  // By name, the commonest first.
  bool reverses = false;
  bool directed = false;  // A reverse is of another kind than its edge.
  bool timed = false;     // Seeds have times.
  bool weights = false;
  bool ages = false;
  bool columns = false;
  bool for_edges = false;  // The model predicts edges.
  bool labels = false;     // Those of the edges are inputs.
  std::vector<std::string> classes;

  // A relation in one direction is a kind of edge. The rarest of many relations share theirs.
  int64_t kinds() const;
};

// Samples a graph by a plan, and gives the sample's nodes and edges as rows for the encoders.
class GraphReader {
 public:
  // Throws kFailedPrecondition if the graph has edges that the plan does not foresee.
  GraphReader(Graph graph, EdgePlan plan, std::span<const Link> hidden,
              const std::filesystem::path& cache = {});

  const Graph& graph() const { return graph_; }
  const Graph& edges() const { return edges_.graph(); }
  const EdgePlan& plan() const { return plan_; }

  Blocks Sample(std::span<const NodeId> seeds, const std::vector<int64_t>& fanouts,
                const RandomKey& key, const EdgeFilter& filter = {}) const;

  // With their degrees as measures: in all, and by kind of edge. Without edges these are 0.
  Items NodesOf(const Blocks& blocks, bool with_edges,
                std::span<const NodePair> excluded = {}) const;
  // With their weights, ages and labels as measures.
  Items EdgesOf(const Blocks& blocks, const Block& block) const;
  // With their weights only.
  Items ItemsOf(std::span<const Link> links) const;
  // For a type in a block.
  int64_t KindOf(TypeId type) const { return kind_of_type_[type]; }

 private:
  void MatchRelations();
  void MeasureLabels(Items& edges) const;
  Time LatestTime() const;

  Graph graph_;
  EdgePlan plan_;
  ModelEdges edges_;
  std::vector<int64_t> kind_of_type_;
  std::vector<TypeList> types_of_kind_;
  Time latest_ = 0;
};

}  // namespace gannet::internal
