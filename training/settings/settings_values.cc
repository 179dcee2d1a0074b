// Reads, writes and checks a TrainConfig by the table of settings.
#include <absl/strings/str_replace.h>

#include "gannet/task.h"
#include "graph_engine/schema_json.h"
#include "training/settings/settings_table.h"
#include "training/tasks/builtin_tasks.h"

namespace gannet::internal {
namespace {

// Calls visit(setting, kind) for each setting that has a field.
template <class Visit>
void ForEachSetting(const Visit& visit) {
  for (const Setting& setting : SettingsTable()) {
    std::visit(
        [&](const auto& kind) {
          if (kind.field != nullptr) visit(setting, kind);
        },
        setting.kind);
  }
}

void CheckRange(const std::string& flag, const IntegerSetting& kind, int64_t value) {
  RequireInRange(flag.c_str(), value, kind.lowest, kind.highest);
}

void CheckRange(const std::string& flag, const IntegerListSetting& kind,
                const std::vector<int64_t>& values) {
  Require(!values.empty(), flag, " needs a number");
  for (const int64_t value : values) RequireInRange(flag.c_str(), value, kind.lowest, kind.highest);
}

void CheckRange(const std::string& flag, const NumberSetting& kind, double value) {
  Require(kind.accepts(value), flag, " must be ", kind.range);
}

}  // namespace

std::string Setting::flag() const { return absl::StrReplaceAll(key, {{"_", "-"}}); }

TrainConfig InitialConfig() {
  TrainConfig config;
  ForEachSetting([&](const Setting&, const auto& kind) { config.*kind.field = kind.initial; });
  return config;
}

Json SettingValues(const TrainConfig& config) {
  Json values;
  ForEachSetting(
      [&](const Setting& setting, const auto& kind) { values[setting.key] = config.*kind.field; });
  return values;
}

void ApplySettings(const Json& values, TrainConfig& config) {
  ForEachSetting([&](const Setting& setting, const auto& kind) {
    if (!values.contains(setting.key)) return;
    config.*kind.field = values[setting.key].template get<decltype(kind.initial)>();
  });
}

void CheckRanges(const TrainConfig& config) {
  ForEachSetting([&](const Setting& setting, const auto& kind) {
    const auto& value = config.*kind.field;
    if constexpr (requires { CheckRange("", kind, value); }) {
      if (value != kind.initial) CheckRange("--" + setting.flag(), kind, value);
    }
  });
}

Settings EncodeConfig(const TrainConfig& config) {
  Settings settings;
  ForEachSetting([&](const Setting& setting, const auto& kind) {
    if (setting.recorded == Recorded::kAsNote) return;  // Fit writes the notes.
    if (setting.recorded == Recorded::kUnlessInitial && config.*kind.field == kind.initial) return;
    const Json value = config.*kind.field;
    settings[setting.key] = value.is_string() ? value.get<std::string>() : JsonText(value);
  });
  return settings;
}

TrainConfig DecodeConfig(const RunRecord& record, const std::filesystem::path& origin,
                         std::shared_ptr<const Task> task) {
  if (!record.settings.contains("recipe")) {
    Fail(ErrorCode::kFailedPrecondition, origin,
         " holds a model that is not one of gannet train's");
  }
  try {
    Json values = Json::object();
    for (const Setting& setting : SettingsTable()) {
      const Settings& stored =
          setting.recorded == Recorded::kAsNote ? record.notes : record.settings;
      if (!stored.contains(setting.key)) continue;
      const std::string& text = stored.at(setting.key);
      const bool bare = std::holds_alternative<WordSetting>(setting.kind);
      values[setting.key] = bare ? Json(text) : ParseJson(text);
    }
    TrainConfig config = InitialConfig();
    ApplySettings(values, config);
    config.task = task ? std::move(task) : NewTask(config.task_name, config.label);
    Require(config.task->name() == config.task_name && config.task->target() == config.label,
            "its task is ", config.task_name, ", and the given one has another name or target");
    CheckConfig(config);
    return config;
  } catch (const std::exception& error) {
    Fail(ErrorCode::kFailedPrecondition, "cannot understand the settings in ", origin, ": ",
         error.what());
  }
}

}  // namespace gannet::internal
