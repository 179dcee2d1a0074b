#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gannet/edge_model.h"
#include "gannet/edge_question.h"
#include "gannet/predictor.h"

// Scores, recommendations and files from a model of edges.
//
//   const auto predictor = gannet::EdgePredictor::Load("runs/shop", graph);
//   for (const gannet::Recommendation& best : predictor.TopK(users, 10)) ...
namespace gannet {

struct Recommendation {
  NodeId source = 0;
  NodeId target = 0;
  float score = 0;
  int64_t rank = 0;  // From 1. Of equal scores, the lower id comes first.
};

// Copies share the model. For one thread at a time.
class EdgePredictor {
 public:
  // Whether the folder has a run of `gannet train` for links, labels of edges or embeddings.
  static bool Takes(const std::filesystem::path& run);
  // A model of links or embeddings sees every edge, unless the graph's own split holds it out.
  static EdgePredictor Load(const std::filesystem::path& run, const Graph& graph,
                            const PredictorOptions& options = {});
  // Holds out the edges that the run did, for Evaluate. Throws kFailedPrecondition for another
  // graph in which it could not tell them from those that the run trained on.
  static EdgePredictor LoadToEvaluate(const std::filesystem::path& run, const Graph& graph,
                                      const PredictorOptions& options = {});

  // Your model, with the fanouts and the seed of its training. The default task is LinkPrediction.
  EdgePredictor(EdgeModel model, EdgeSet edges, std::vector<int64_t> fanouts, uint64_t seed = 0,
                const PredictorOptions& options = {});

  // On the CPU: a row for each pair, with the link's score or the outputs for its label.
  at::Tensor Outputs(std::span<const Link> pairs) const;
  // On the CPU: each node's vector.
  at::Tensor Vectors(std::span<const NodeId> nodes) const;
  // The best k of all candidates for each source, by ascending id. It is exact, and leaves out the
  // targets that a source has already.
  std::vector<Recommendation> TopK(std::span<const NodeId> sources, int64_t k) const;

  // Of "val" or "test". Links are ranked among the given negatives, or else among all candidates.
  // Every worker must call it.
  Score Evaluate(const std::string& split, std::span<const Link> negatives = {}) const;

  // What moved a pair's score or, for labels, its prediction towards the class `answer`. If the
  // graph has a labelled edge between the two, it is that edge's.
  Explanation Explain(NodeId source, NodeId target, const std::string& answer = "") const;

  // The pairs in a table of sources and targets: all, or those that it puts in this split.
  std::vector<Link> ReadPairs(const std::filesystem::path& file,
                              const std::string& split = "") const;
  // Without a question: the label of each edge, or else the vector of each node. The files' `nodes`
  // choose the vectors, or the sources for `top_k`, which is also the only work that is shared.
  void Write(const PredictionFiles& files, const EdgeQuestion& question = {}) const;

  const Task& task() const;

 private:
  struct State;
  static EdgePredictor Loaded(const std::filesystem::path& run, const Graph& graph,
                              const PredictorOptions& options, bool to_evaluate);

  std::shared_ptr<State> state_;
};

}  // namespace gannet
