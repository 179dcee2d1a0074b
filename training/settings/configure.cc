#include "training/settings/configure.h"

#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "training/inputs/training_data.h"
#include "training/trainer/trainer.h"

namespace gannet::cli {
namespace {

using internal::Require;
using internal::Text;
using internal::TrainConfig;

TrainConfig StartingPoint(const TrainFlags& flags, const Graph& graph, const Workers& workers) {
  const std::filesystem::path file = std::filesystem::path(flags.run) / internal::kCheckpointFile;
  const auto read = [&] {
    const bool started = internal::HoldsRun(flags.run) && internal::Exists(file);
    return started ? std::string(internal::MappedFile(file).text()) : "";
  };
  // Only worker 0's machine need have the folder.
  const std::string saved = flags.resume ? workers.FromFirst(read) : "";
  if (!saved.empty()) {
    const internal::SavedRun run = internal::RunIn(internal::ParseRunRecord(saved, file), file);
    if (!internal::IsOwnGraph(run, graph, workers)) {
      internal::Fail(ErrorCode::kFailedPrecondition, "cannot resume ", run.folder,
                     internal::kOtherGraph);
    }
    TrainConfig config = run.config;
    if (config.edge_direction.empty()) config.edge_direction = internal::EdgeDirection(graph);
    return config;
  }
  return internal::Recipe(flags.model.recipe.value_or(""), flags.model.model.value_or("gat"),
                          graph);
}

void SetLayers(const ModelFlags& flags, TrainConfig& config) {
  constexpr int64_t kDeepFanout = 5;
  if (!flags.fanouts.empty()) {
    config.fanouts = flags.fanouts;
    Require(flags.layers.value_or(config.layers()) == config.layers(),
            "--fanouts needs one number for each of the --layers");
  } else if (flags.layers) {
    config.fanouts.resize(*flags.layers, config.Sampled() ? kDeepFanout : kAllNeighbors);
  }
}

std::string DescribeModel(const TrainConfig& config) {
  return Text(
      config.layers(), "-layer ", config.model, ", ",
      config.HasAttention() ? Text(config.heads, " heads of ") : "width ", config.hidden,
      config.layer_norm ? ", layer norm" : "", config.residual ? ", residuals" : "",
      config.UsesEdgeFeatures() ? Text(", ", config.edge_features.width, " edge features") : "",
      ", dropout ", config.dropout);
}

}  // namespace

TrainConfig Configure(const TrainFlags& all_flags, const Graph& graph, const Workers& workers) {
  const ModelFlags& flags = all_flags.model;
  TrainConfig config = StartingPoint(all_flags, graph, workers);
  const auto set = [](auto& setting, const auto& flag) { setting = flag.value_or(setting); };
  set(config.recipe, flags.recipe);
  set(config.model, flags.model);
  set(config.seed, flags.seed);
  set(config.epochs, flags.epochs);
  set(config.patience, flags.patience);
  set(config.batch_size, flags.batch_size);
  set(config.hidden, flags.hidden);
  set(config.heads, flags.heads);
  set(config.layer_norm, flags.layer_norm);
  set(config.residual, flags.residual);
  set(config.dropout, flags.dropout);
  set(config.learning_rate, flags.learning_rate);
  set(config.weight_decay, flags.weight_decay);
  if (config.recipe == "paper" && config.model == "gat") config.value_dropout = config.dropout;
  SetLayers(flags, config);
  if (flags.edge_features) {
    config.edge_features = *flags.edge_features ? graph.EdgeFeatureInfo("features") : FeatureInfo();
  }
  Require(config.HasAttention() || !flags.heads, "--heads is for gat and gatv2, not ",
          config.model);
  Require(config.HasAttention() || !config.UsesEdgeFeatures(),
          "edge features are for gat and gatv2, not ", config.model);
  internal::CheckConfig(config);
  return config;
}

void Announce(const TrainConfig& config, const Graph& graph) {
  const GraphInfo& info = graph.info();
  LogLine(Text(info.nodes, " nodes, ", info.edges, " edges, ", config.features.width, " features, ",
               config.label.classes.size(), " classes",
               internal::IsMultiLabel(config.label) ? ", several for a node" : ""));
  LogLine(Text(
      "recipe ", config.recipe, ", seed ", config.seed, ": ", DescribeModel(config), "; ",
      config.batch_size > 0 ? Text("batches of ", config.batch_size) : "one batch", ", ",
      config.Sampled() ? "fanouts " + internal::Join(config.fanouts) : "whole neighbourhoods"));
  LogLine(Text("Adam at ", config.learning_rate, " with weight decay ", config.weight_decay,
               "; up to ", config.epochs, " epochs",
               config.patience > 0 ? Text(", patience ", config.patience) : ""));
  if (config.TrainsOnAllNodes())
    LogLine("it trains on every label, so it gives only training figures");
  if (!config.UsesEdgeFeatures() &&
      std::ranges::count(info.edge_features, "features", &FeatureInfo::name) > 0) {
    LogLine("the graph's edge features are not used");
  }
}

}  // namespace gannet::cli
