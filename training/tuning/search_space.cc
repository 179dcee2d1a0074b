#include "training/tuning/search_space.h"

#include <algorithm>
#include <cmath>

#include "training/settings/auto_recipe.h"
#include "training/settings/settings_table.h"
#include "training/settings/warm_start.h"

namespace gannet::internal {
namespace {

// It stands for `hidden` times `heads`, which stays when the kind of layer changes.
constexpr const char* kWidthKey = "width";

Json ValueOnAxis(const TrainConfig& config, const std::string& key) {
  if (key == kWidthKey) return config.HiddenWidth();
  if (key == "layers") return config.layers();
  return SettingValues(config).at(key);
}

Json NextStep(const std::vector<Json>& steps, const Json& value, Stream stream) {
  const auto last = std::ssize(steps) - 1;
  if (!value.is_number()) {
    const int64_t place = std::ranges::find(steps, value) - steps.begin();
    return steps[(place + 1 + stream.Below(0, last)) % steps.size()];
  }
  const auto distance = [&](const Json& step) {
    return std::abs(step.get<double>() - value.get<double>());
  };
  const int64_t place = std::ranges::min_element(steps, {}, distance) - steps.begin();
  const bool up = place == 0 || (place < last && stream.Below(0, 2) == 0);
  const int64_t length = stream.Below(1, 3) == 0 ? 2 : 1;
  return steps[std::clamp<int64_t>(up ? place + length : place - length, 0, last)];
}

}  // namespace

SearchSpace::SearchSpace(const Json& chosen, const Graph& stored, const Log& log)
    : chosen_(chosen), candidates_(CandidatesFor(chosen, stored, log)) {
  if (candidates_.configs[0].IsAuto() || chosen.contains("recipe") || chosen.contains("init"))
    return;
  Json with_auto = chosen;
  with_auto["recipe"] = kAutoRecipe;
  std::ranges::move(CandidatesFor(with_auto, stored, log).configs,
                    std::back_inserter(candidates_.configs));
}

TrainConfig SearchSpace::ConfigOf(const Proposal& proposal) const {
  TrainConfig config = candidates_.configs.at(proposal.candidate);
  Json flags = proposal.changes;
  if (flags.empty()) return config;
  const int64_t width = flags.value(kWidthKey, config.HiddenWidth());
  flags["value_dropout"] = 0;  // ApplyFlags sets it again where it applies.
  ApplyFlags(flags, graph(), config);
  if (IsFree(kWidthKey, config)) {
    config.hidden = config.HasAttention() ? std::max<int64_t>(1, width / config.heads) : width;
  }
  return config;
}

bool SearchSpace::IsFree(const std::string& key, const TrainConfig& config) const {
  if (config.warm_start && !MayChangeInAWarmStart(key)) return false;
  if (key == kWidthKey) return !chosen_.contains("hidden") && !chosen_.contains("heads");
  if (key == "model" && !IsFree(kWidthKey, config)) return false;
  if (key == "layers" && chosen_.contains("fanouts")) return false;
  return !chosen_.contains(key);
}

std::vector<SearchSpace::Axis> SearchSpace::AxesOf(const TrainConfig& config) const {
  const std::vector<Json> rates{0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8};
  std::vector<Axis> axes{{"learning_rate", {0.0005, 0.001, 0.002, 0.003, 0.005, 0.01, 0.02}},
                         {"weight_decay", {0.0, 1e-5, 5e-5, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 1e-2}},
                         {"layers", {1, 2, 3}}};
  if (!config.Sampled()) axes.back().steps = {1, 2, 3, 4, 5, 7, 10, 12, 15};
  if (!config.on_edges || config.blocks) {
    axes.push_back({"model", {"gat", "gcn", "sage"}});
    axes.push_back({kWidthKey, {16, 32, 48, 64, 128, 256, 512}});
    axes.push_back({"dropout", rates});
  }
  const bool wide =
      config.inputs && config.inputs->shape().narrow_width < config.inputs->shape().node_width;
  if (config.on_edges || (config.blocks && wide)) axes.push_back({"input_dropout", rates});
  if (config.on_edges) {
    axes.push_back({"dimensions", {16, 32, 64, 128, 256, 512}});
    axes.push_back({"node_embeddings", {false, true}});
  }
  if (config.temperature > 0)
    axes.push_back({"temperature", {0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5}});
  if (MayGainByConsistency(graph(), config))
    axes.push_back({"consistency", {0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0}});
  std::erase_if(axes, [&](const Axis& axis) { return !IsFree(axis.key, config); });
  return axes;
}

std::optional<Proposal> SearchSpace::Changed(Proposal proposal, const Json& changes) const {
  const TrainConfig& candidate = candidates_.configs.at(proposal.candidate);
  for (const auto& [key, value] : changes.items()) {
    if (IsFree(key, candidate)) proposal.changes[key] = value;
  }
  try {
    const TrainConfig config = ConfigOf(proposal);
    const bool whole = config.inputs && !config.on_edges && !config.Sampled();
    if (whole && !FitsWhole(graph(), config)) return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) throw;
    return std::nullopt;
  }
  return proposal;
}

// The deep and the plain model are of the kinds that Luo et al. (2024) found best where neighbours
// are unlike, and where labels are few.
std::vector<Proposal> SearchSpace::KindsOfModel() const {
  const std::vector<TrainConfig>& configs = candidates_.configs;
  std::vector<Proposal> starts;
  while (starts.size() < configs.size()) starts.push_back({starts.size()});
  const auto first = std::ranges::find_if(configs, &TrainConfig::IsAuto);
  if (first == configs.end() || first->on_edges || first->warm_start) return starts;

  const auto add = [&](const Json& changes) {
    const Proposal parent{static_cast<size_t>(first - configs.begin())};
    if (const std::optional<Proposal> start = Changed(parent, changes)) starts.push_back(*start);
  };
  if (first->layers() > 3) {
    add({{"model", "sage"}, {"layers", 12}, {kWidthKey, 32}, {"learning_rate", 0.01}});
  } else {
    add({{"model", "sage"}});
  }
  if (first->layers() <= 3 && !first->Sampled()) {
    add({{"model", "gcn"},
         {"blocks", false},
         {"layer_norm", false},
         {"residual", false},
         {kWidthKey, 256},
         {"dropout", 0.7},
         {"learning_rate", 0.002},
         {"weight_decay", 5e-4}});
  }
  return starts;
}

std::vector<Proposal> SearchSpace::Starts() const {
  const std::vector<Proposal> kinds = KindsOfModel();
  std::vector<Proposal> starts = kinds;
  for (const Proposal& kind : kinds) {
    if (!MayGainByConsistency(graph(), ConfigOf(kind))) continue;
    if (const auto start = Changed(kind, {{"consistency", 1.0}})) starts.push_back(*start);
  }
  return starts;
}

std::optional<Proposal> SearchSpace::Near(const Proposal& parent, Stream stream) const {
  const TrainConfig config = ConfigOf(parent);
  const std::vector<Axis> axes = AxesOf(config);
  const Permutation order(stream.Fork(0), axes.size());
  Json changes = Json::object();
  for (uint64_t i = 0; i < std::min<uint64_t>(1 + stream.Below(0, 3), axes.size()); ++i) {
    const Axis& axis = axes[order[i]];
    changes[axis.key] = NextStep(axis.steps, ValueOnAxis(config, axis.key), stream.Fork(i + 1));
  }
  return Changed(parent, changes);
}

std::string SearchSpace::FlagsOf(const Proposal& proposal) const {
  const TrainConfig config = ConfigOf(proposal);
  std::vector<std::string> keys;
  for (const Axis& axis : AxesOf(config))
    keys.emplace_back(axis.key == std::string_view(kWidthKey) ? "hidden" : axis.key);
  if (!config.on_edges && !config.warm_start) {
    keys.insert(keys.end(), {"recipe", "layer_norm", "residual"});
    if (config.IsAuto()) keys.emplace_back("blocks");
    if (config.HasAttention()) keys.emplace_back("heads");
  }
  std::vector<std::string> flags;
  for (const Setting& setting : SettingsTable()) {
    if (std::ranges::count(keys, setting.key) == 0) continue;
    const Json value = ValueOnAxis(config, setting.key);
    if (value.is_boolean()) {
      flags.push_back(Text(value.get<bool>() ? "--" : "--no-", setting.flag()));
    } else {
      flags.push_back(Text("--", setting.flag(), " ",
                           value.is_string() ? value.get<std::string>() : value.dump()));
    }
  }
  return Join(flags, " ");
}

}  // namespace gannet::internal
