#include "gannet/edge_predictor.h"

#include <ATen/ATen.h>

#include "base/fail.h"
#include "base/quoted.h"
#include "training/distributed/agreement.h"
#include "training/edges/edge_answers.h"
#include "training/edges/edge_batches.h"
#include "training/edges/edge_files.h"
#include "training/edges/link_ranking.h"
#include "training/edges/named_pairs.h"
#include "training/edges/neighborhoods.h"
#include "training/explain/explain_link.h"
#include "training/inference/prediction_writer.h"
#include "training/inputs/other_graph.h"
#include "training/metrics/scorer.h"
#include "training/tasks/builtin_tasks.h"
#include "training/trainer/builtin_model.h"
#include "training/trainer/own_graph.h"

namespace gannet {

using internal::EdgeSetState;
using internal::Fail;
using internal::Require;

struct EdgePredictor::State {
  const EdgeSetState& set() const { return EdgeSetState::Of(sampled.edges); }

  internal::SampledModel sampled;
  PredictorOptions options;  // With a task.
  std::filesystem::path run;
  internal::AnswerRules answers;
};

bool EdgePredictor::Takes(const std::filesystem::path& run) {
  return internal::ReadRun(run, {}, nullptr).config.on_edges;
}

EdgePredictor EdgePredictor::Loaded(const std::filesystem::path& run, const Graph& graph,
                                    const PredictorOptions& options, bool to_evaluate) {
  internal::SavedRun saved = internal::ReadRun(run, options.log, options.task);
  const internal::TrainConfig& config = saved.config;
  Require(config.on_edges, run, " holds a model of nodes; load it with Predictor");
  const bool own_graph = internal::IsOwnGraph(saved, graph, options.workers);
  if (to_evaluate && !own_graph && config.split_by != "random") {
    Fail(ErrorCode::kFailedPrecondition, "this is not the graph that the run was trained on, so ",
         "its held-out edges may be some that the model has learned; score new edges with predict ",
         "--pairs, or train with --split-by random, which is the same in every graph");
  }
  if (!own_graph) internal::CheckOtherGraph(graph, config, std::nullopt);
  const bool own_split = config.split_by.empty() && !graph.info().edge_splits.empty();
  const bool holds_out = to_evaluate || (own_graph && !config.label.name.empty()) ||
                         (own_split && config.task_name != internal::kEmbedTask);
  internal::ReadEdgesOf(graph, saved, holds_out);
  const EdgeSetState& set = EdgeSetState::Of(*config.edges);
  if (config.node_embeddings &&
      4 * set.embedded_here < std::min(std::ssize(set.embedded), graph.info().nodes)) {
    Fail(ErrorCode::kFailedPrecondition, "the model learned an embedding for each node, and knows ",
         "few of this graph's; keep the ids of its own graph, or train on this one");
  }

  const internal::BuiltInModel model = internal::LoadModel(saved, options.workers.device());
  PredictorOptions with_task = options;
  with_task.task = internal::TaskOf(config, model);
  EdgePredictor predictor(model.of_edges, *config.edges, config.fanouts, config.seed, with_task);
  predictor.state_->run = run;
  predictor.state_->answers = internal::AnswerRulesOf(saved, model);
  return predictor;
}

EdgePredictor EdgePredictor::Load(const std::filesystem::path& run, const Graph& graph,
                                  const PredictorOptions& options) {
  return Loaded(run, graph, options, /*to_evaluate=*/false);
}

EdgePredictor EdgePredictor::LoadToEvaluate(const std::filesystem::path& run, const Graph& graph,
                                            const PredictorOptions& options) {
  return Loaded(run, graph, options, /*to_evaluate=*/true);
}

EdgePredictor::EdgePredictor(EdgeModel model, EdgeSet edges, std::vector<int64_t> fanouts,
                             uint64_t seed, const PredictorOptions& options)
    : state_(std::make_shared<State>(
          State{{std::move(model),
                 std::move(edges),
                 {.fanouts = std::move(fanouts), .device = options.workers.device()},
                 {seed}},
                options})) {
  const bool labels = state_->sampled.model->options().outputs > 0;
  Require(labels == state_->set().options.label.has_value(),
          "EdgePredictor: the model needs outputs if, and only if, the edges have a label");
  Require(options.task || !labels, "EdgePredictor: a model of labels needs its task");
  if (!options.task) state_->options.task = LinkPrediction();
  state_->answers.task = state_->options.task;
}

at::Tensor EdgePredictor::Outputs(std::span<const Link> pairs) const {
  const State& state = *state_;
  if (state.set().options.label) return internal::LabelOutputsOfPairs(state.sampled, pairs);
  return ScorePairs(state.set(), ModelScorer(state.sampled), pairs, {}).unsqueeze(1);
}

at::Tensor EdgePredictor::Vectors(std::span<const NodeId> nodes) const {
  const int64_t width = state_->sampled.model->options().dimensions;
  if (nodes.empty()) return at::empty({0, width});
  const Array<NodeId> asked(nodes.begin(), nodes.end());
  const Array<NodeId> distinct = internal::Distinct(asked);
  const at::Tensor rows = state_->sampled.NodeRows(distinct, {}).slice(1, 0, width).cpu();
  return rows.index_select(0, internal::PlacesIn(distinct, asked));
}

std::vector<Recommendation> EdgePredictor::TopK(std::span<const NodeId> sources, int64_t k) const {
  Require(!state_->set().options.label, "TopK is for a model of links");
  std::vector<Recommendation> all;
  Recommend(state_->sampled, internal::Distinct({sources.begin(), sources.end()}), {.top_k = k},
            [&](std::span<const Recommendation> best) {
              all.insert(all.end(), best.begin(), best.end());
            });
  return all;
}

Score EdgePredictor::Evaluate(const std::string& split, std::span<const Link> negatives) const {
  const State& state = *state_;
  const EdgeSet& edges = state.sampled.edges;
  const Workers& workers = state.options.workers;
  Require(split == "val" || split == "test", "a model of edges is measured on val or test, not on ",
          internal::Quoted(split));
  if (edges.links(split).empty()) {
    Fail(ErrorCode::kFailedPrecondition, "no edge is held out in split \"", split, "\"");
  }
  internal::RequireSameGraph(workers, state.set().graph);
  if (!state.set().options.label) {
    return RankLinks(edges, ModelScorer(state.sampled), split, negatives, workers);
  }
  Require(negatives.empty(), "negatives are for a model of links");
  internal::Scorer scorer(task().metrics());
  scorer.Add(task().LossOf(LabelOutputsOfSplit(state.sampled, split),
                           LabelsOf(state.set(), edges.links(split))));
  return scorer.Merged({scorer.Encode()});
}

std::vector<Link> EdgePredictor::ReadPairs(const std::filesystem::path& file,
                                           const std::string& split) const {
  return internal::ReadPairs(state_->set(), file, split);
}

Explanation EdgePredictor::Explain(NodeId source, NodeId target, const std::string& answer) const {
  return internal::ExplainLink(state_->sampled, task(), {source, target}, answer);
}

void EdgePredictor::Write(const PredictionFiles& files, const EdgeQuestion& question) const {
  const State& state = *state_;
  const bool shared = files.shared && question.top_k > 0;
  if (!shared && state.options.workers.rank() != 0) return;
  const Workers workers = shared ? state.options.workers : state.options.workers.Alone();
  const Log log = workers.rank() == 0 ? state.options.log : Log();
  internal::CheckOutputPaths(files, state.run);
  const std::shared_ptr<const Task> answering = TaskForFiles(state.answers, files, log);
  const std::string written =
      WriteEdgeFile(state.sampled, *answering, files, question, workers, log);
  if (log) log(internal::Text("wrote ", written, " to ", files.predictions.string()));
}

const Task& EdgePredictor::task() const { return *state_->options.task; }

}  // namespace gannet
