#include "training/settings/configure.h"

#include "base/files.h"
#include "training/inputs/training_data.h"
#include "training/inputs/usable_columns.h"
#include "training/settings/recipes.h"
#include "training/settings/settings_table.h"
#include "training/tasks/builtin_tasks.h"
#include "training/trainer/own_graph.h"

namespace gannet::internal {
namespace {

std::optional<TrainConfig> ResumedConfig(const std::filesystem::path& folder, const Graph& graph,
                                         const Workers& workers) {
  if (folder.empty()) return std::nullopt;
  const std::filesystem::path file = folder / kCheckpointFile;
  // Only worker 0's machine need have the folder.
  const std::string saved = workers.FromFirst(
      [&] { return HoldsRun(folder) && Exists(file) ? std::string(MappedFile(file).text()) : ""; });
  if (saved.empty()) return std::nullopt;
  SavedRun run = RunIn(ParseRunRecord(saved, file), file);
  if (!IsOwnGraph(run, graph, workers)) {
    Fail(ErrorCode::kFailedPrecondition, "cannot resume ", run.folder, kOtherGraph);
  }
  if (run.config.edge_direction.empty()) run.config.edge_direction = EdgeDirection(graph);
  return std::move(run.config);
}

TrainConfig FreshConfig(const Json& chosen, const Graph& graph) {
  RequireSharedFeatures(graph.info());
  graph.NodeFeatureInfo("features");  // A graph without them is refused for that first.
  const TrainConfig initial = InitialConfig();
  return Recipe(chosen.value("recipe", initial.recipe), chosen.value("model", initial.model), graph,
                NewTask(chosen.value("task", initial.task_name), graph));
}

void SetLayers(int64_t layers, bool fanouts_chosen, TrainConfig& config) {
  constexpr int64_t kDeepFanout = 5;
  Require(!fanouts_chosen || layers == config.layers(),
          "--fanouts needs one number for each of the --layers");
  config.fanouts.resize(layers, config.Sampled() ? kDeepFanout : kAllNeighbors);
}

}  // namespace

TrainConfig Configure(const Json& chosen, const std::filesystem::path& resumed, const Graph& graph,
                      const Workers& workers) {
  std::optional<TrainConfig> saved = ResumedConfig(resumed, graph, workers);
  TrainConfig config = saved ? std::move(*saved) : FreshConfig(chosen, graph);

  Json values = chosen;
  values.erase("edge_features");  // The flag is a switch, and the setting a feature.
  ApplySettings(values, config);
  if (chosen.contains("edge_features")) {
    config.edge_features =
        chosen["edge_features"].get<bool>() ? graph.EdgeFeatureInfo("features") : FeatureInfo();
  }
  if (chosen.contains("layers")) SetLayers(chosen["layers"], chosen.contains("fanouts"), config);
  if (config.recipe == "paper" && config.model == "gat") config.value_dropout = config.dropout;

  Require(config.HasAttention() || !chosen.contains("heads"), "--heads is for gat and gatv2, not ",
          config.model);
  CheckConfig(config);
  return config;
}

}  // namespace gannet::internal
