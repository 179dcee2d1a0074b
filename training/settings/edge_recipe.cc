#include "training/settings/edge_recipe.h"

#include <algorithm>

#include "base/fail.h"
#include "base/quoted.h"
#include "encoders/columns.h"
#include "encoders/items.h"
#include "gannet/task.h"
#include "training/edges/edge_batches.h"
#include "training/edges/named_pairs.h"
#include "training/inputs/graph_statistics.h"
#include "training/inputs/training_data.h"
#include "training/tasks/builtin_tasks.h"

namespace gannet::internal {
namespace {

bool IsUnlabelledTask(const std::string& task) { return task == kLinkTask || task == kEmbedTask; }

FeatureInfo EdgeLabelFor(const GraphInfo& info, const std::string& task) {
  const FeatureInfo* stored = FeatureNamed(info.edge_features, "label");
  if (stored == nullptr) {
    Fail(ErrorCode::kFailedPrecondition,
         "the edges have no labels; use --task link, or import the ",
         "graph with --edge-label-column");
  }
  if (task == kClassifyTask && stored->classes.empty()) {
    Fail(ErrorCode::kFailedPrecondition, "the edges' labels are numbers; to classify them, import ",
         "the graph with --label-kind class");
  }
  FeatureInfo label{.name = "label"};
  if (task != kRegressTask) label.classes = stored->classes;
  return label;
}

void RequireOneRelation(const GraphInfo& info) {
  std::vector<std::string> names;
  names.reserve(info.edges_by_type.size());
  for (const auto& [type, count] : info.edges_by_type)
    names.push_back(TypeName(info, Scope::kEdge, type));
  Require(names.size() <= 1,
          "say which edges to predict with --relation: ", Printable(Join(names), 400));
}

std::shared_ptr<const Task> LabelTask(const EdgeSet& edges, const FeatureInfo& label) {
  const std::vector<Link>& train = edges.links("train");
  if (std::ranges::count(train, train[0].label, &Link::label) == std::ssize(train)) {
    Fail(ErrorCode::kFailedPrecondition, "every training edge has the same label, so there is ",
         "nothing to learn; to predict which edges exist, use --task link");
  }
  if (!label.classes.empty()) return Classification(label);
  return Regression(Standardized(
      label, [&](const TakeTargets& take) { take(LabelsOf(EdgeSetState::Of(edges), train)); }));
}

// A small graph can afford to keep more of its wide inputs apart, and needs more dropout for it.
void FitClosely(TrainConfig& config) {
  config.dimensions = 256;
  config.temperature = 0.1;
  config.input_dropout = 0.7;
  config.learning_rate = 0.005;
}

// The limits are in steps, so that a larger graph takes fewer epochs.
void SetLength(TrainConfig& config) {
  constexpr int64_t kLimitInSteps = 3000;
  constexpr int64_t kPatienceInSteps = 150;
  const int64_t steps = (std::ssize(config.edges->links("train")) - 1) / config.batch_size + 1;
  config.epochs = std::max<int64_t>(3, kLimitInSteps / steps);
  config.patience = std::clamp<int64_t>(kPatienceInSteps / steps, 3, 15);
  if (!config.edges->links("val").empty()) return;
  config.epochs = std::min<int64_t>(config.epochs, 30);
  config.patience = 0;
}

}  // namespace

bool AsksForEdges(const Json& chosen, const GraphInfo& info) {
  if (IsUnlabelledTask(chosen.value("task", "")) || chosen.contains("relation")) return true;
  return !chosen.contains("target") && FeatureNamed(info.node_features, "label") == nullptr &&
         FeatureNamed(info.edge_features, "label") != nullptr;
}

EdgeSetOptions EdgeOptionsOf(const TrainConfig& config) {
  EdgeSetOptions options{.relation = config.relation,
                         .both_directions = config.both_directions,
                         .time_aware = config.time_aware,
                         .edge_columns = config.edge_columns};
  if (!config.split_by.empty()) {
    options.split = config.split_by == "time" ? EdgeSplit::kTime : EdgeSplit::kRandom;
  }
  if (!config.label.name.empty()) options.label = config.label;
  return options;
}

void SetEdges(const EdgeSet& edges, TrainConfig& config) {
  config.edges = std::make_shared<EdgeSet>(edges);
  config.inputs = std::make_shared<EncodedGraph>(edges.inputs());
}

void ReadNegatives(TrainConfig& config) {
  for (const char* split : {"val", "test"}) {
    if (config.negatives.empty() || config.edges->links(split).empty()) continue;
    config.given_negatives[split] =
        ReadPairs(EdgeSetState::Of(*config.edges), config.negatives, split);
  }
}

void FitEdges(const Graph& graph, const std::string& task, TrainConfig& config) {
  Require(config.target.empty(),
          "--target is a column of the nodes, so it does not go with a task of edges");
  if (task == kLinkTask && config.relation.empty()) RequireOneRelation(graph.info());
  if (!IsUnlabelledTask(task)) config.label = EdgeLabelFor(graph.info(), task);
  const EdgeSet edges(graph, EdgeOptionsOf(config));
  SetEdges(edges, config);
  config.task = IsUnlabelledTask(task) ? NewTask(task, {}) : LabelTask(edges, config.label);
  config.task_name = config.task->name();
  config.label = config.task->target();
  config.loss_decides = IsTooFewToRank(*config.task, [&](const TakeTargets& take) {
    take(LabelsOf(EdgeSetState::Of(edges), edges.links("val")));
  });
  config.encoders = edges.inputs().encoders().description;
  config.edge_direction = EdgeDirection(graph);
  if (edges.split() != EdgeSplit::kDefault) {
    config.split_by = edges.split() == EdgeSplit::kTime ? "time" : "random";
  }
  ReadNegatives(config);
}

std::vector<TrainConfig> EdgeCandidates(const Graph& graph, const TrainConfig& config) {
  constexpr int64_t kMostWholeEdges = 500'000;
  constexpr int64_t kMostEdgesForTrials = 100'000;
  const InputShape& shape = config.inputs->shape();
  const int64_t edges = config.inputs->edges().info().edges;
  const int64_t examples = std::ssize(config.edges->links("train"));
  const bool labels = !config.label.name.empty();
  const bool wide = shape.narrow_width < shape.node_width;
  const bool embed = config.task_name == kEmbedTask;

  TrainConfig first = config;
  first.blocks = !embed && (labels || shape.timed);
  first.heads = 4;
  first.hidden = first.HasAttention() ? 8 : 32;
  first.dropout = 0.2;
  first.input_dropout = wide ? 0.5 : 0;
  first.dimensions = wide ? 128 : 64;
  if (labels) first.dimensions = 32;
  // Beside rich inputs or times, embeddings mostly learn the training edges by heart.
  first.node_embeddings = !(wide || shape.timed) || graph.info().nodes_by_type.size() > 1;
  if (!labels) first.temperature = embed ? 0.5 : 0.15;
  first.sampled_negatives = labels ? 0 : 512;
  first.learning_rate = 0.01;
  // The loss is a mean, so one belief in small weights is a lower penalty with more examples.
  first.weight_decay = labels ? std::min(1e-3, 15 / static_cast<double>(examples)) : 0;
  first.batch_size = config.edges->batch_size();
  first.fanouts = {10, 5};
  if (edges <= kMostWholeEdges) first.fanouts = {kAllNeighbors, kAllNeighbors};
  if (shape.timed) first.fanouts = {20};
  if (wide && config.task_name == kLinkTask && !first.Sampled()) FitClosely(first);
  SetLength(first);

  std::vector candidates{first};
  if (examples <= kMostEdgesForTrials && !embed && (wide || labels || shape.timed)) {
    candidates.push_back(first);
    candidates.back().node_embeddings = !first.node_embeddings;
  }
  return candidates;
}

}  // namespace gannet::internal
