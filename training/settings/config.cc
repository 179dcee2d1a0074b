#include "training/settings/config.h"

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "graph_engine/schema_json.h"

namespace gannet::internal {

// NOLINTNEXTLINE(misc-use-internal-linkage): found by argument-dependent lookup.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainConfig, recipe, model, seed, batch_size, fanouts, subgraph,
                                   train_split, hidden, heads, layer_norm, residual, dropout,
                                   value_dropout, learning_rate, weight_decay, features,
                                   edge_features, label, edge_direction)

bool TrainConfig::Sampled() const { return std::ranges::count(fanouts, kAllNeighbors) < layers(); }

double TrainConfig::ApproximateWeights() const {
  const int matrices = 1 + (residual ? 1 : 0) + (model == "gatv2" || model == "sage" ? 1 : 0);
  double weights = 0;
  for (int64_t layer = 0; layer < layers(); ++layer) {
    const int64_t in = layer == 0 ? features.width : HiddenWidth();
    const int64_t out = layer + 1 == layers() ? std::ssize(label.classes) : HiddenWidth();
    weights += static_cast<double>(in) * static_cast<double>(out) * matrices;
  }
  return weights;
}

void CheckConfig(const TrainConfig& config) {
  Require(std::ranges::count(kModels, config.model) == 1, "the models are ", Join(kModels),
          ", not ", config.model);
  Require(config.dropout >= 0 && config.dropout < 1, "--dropout must be at least 0 and below 1");
  Require(config.learning_rate > 0 && std::isfinite(config.learning_rate),
          "--learning-rate must be a positive number");
  Require(config.weight_decay >= 0 && std::isfinite(config.weight_decay),
          "--weight-decay must be 0 or a positive number");
  constexpr int64_t kWidestLayer = 65536;
  Require(config.hidden <= kWidestLayer && config.heads <= kWidestLayer &&
              config.HiddenWidth() <= kWidestLayer,
          config.heads, " heads of ", config.hidden, " make a layer wider than the limit of ",
          kWidestLayer, "; lower --heads or --hidden");
  Require(!config.subgraph || !config.Sampled(), "the recipe ", config.recipe,
          " takes whole neighbourhoods, so it has no --fanouts");
}

// Each setting is JSON, except that a string stands bare.
Settings EncodeConfig(const TrainConfig& config) {
  Json json = config;
  if (!config.UsesEdgeFeatures()) json.erase("edge_features");
  if (config.edge_direction.empty()) json.erase("edge_direction");
  Settings settings;
  for (const auto& [name, value] : json.items()) {
    settings[name] = value.is_string() ? value.get<std::string>() : JsonText(value);
  }
  return settings;
}

TrainConfig DecodeConfig(const RunRecord& record, const std::filesystem::path& origin) {
  if (!record.settings.contains("recipe")) {
    Fail(ErrorCode::kFailedPrecondition, origin,
         " holds a model that is not one of gannet train's");
  }
  try {
    Json json = TrainConfig();
    for (const auto& [name, text] : record.settings) {
      if (json.contains(name)) json[name] = json[name].is_string() ? Json(text) : ParseJson(text);
    }
    auto config = json.get<TrainConfig>();
    if (record.notes.contains("epochs")) {
      config.epochs = ParseJson(record.notes.at("epochs"));
      config.patience = ParseJson(record.notes.at("patience"));
    }
    CheckConfig(config);
    return config;
  } catch (const std::exception& error) {
    Fail(ErrorCode::kFailedPrecondition, "cannot understand the settings in ", origin, ": ",
         error.what());
  }
}

}  // namespace gannet::internal
