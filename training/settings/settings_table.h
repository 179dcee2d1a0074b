#pragma once

#include <filesystem>
#include <variant>
#include <vector>

#include "base/json.h"
#include "training/run/run_record.h"
#include "training/settings/config.h"

// The one list of the settings of `gannet train`. The flags, their help, the defaults, the checks
// of range and a run's record all follow from it.
namespace gannet::internal {

inline constexpr int64_t kWidestLayer = 65536;

// The kinds of setting. Each has a field of TrainConfig, and the value that it has until a recipe
// or a flag gives another. That value need not be in range.
struct IntegerSetting {
  int64_t TrainConfig::* field;  // Null for a flag that only changes other settings.
  int64_t initial;
  int64_t lowest;
  int64_t highest;
};

struct IntegerListSetting {
  std::vector<int64_t> TrainConfig::* field;
  std::vector<int64_t> initial;
  int64_t lowest;
  int64_t highest;
};

struct NumberSetting {
  double TrainConfig::* field;
  double initial;
  bool (*accepts)(double);
  const char* range;  // What it accepts, in words.
};

// Its flags are --NAME and --no-NAME.
struct SwitchSetting {
  bool TrainConfig::* field;
  bool initial = false;
};

struct WordSetting {
  std::string TrainConfig::* field;
  std::string initial;
  std::vector<std::string> choices;  // Of its flag. Empty: any.
};

// A feature as the training graph describes it. Its flag is a switch: whether to use the feature.
struct FeatureSetting {
  FeatureInfo TrainConfig::* field;
  FeatureInfo initial;
};

// A stored run that lacks a setting is read with its initial value.
enum class Recorded : uint8_t {
  kAlways,
  kUnlessInitial,  // For a setting that is newer than some stored runs, so that they still resume.
  kAsNote,         // It may change when a run is resumed.
};

struct Setting {
  const char* key;  // In the record. The flag has dashes for its underscores.
  std::variant<IntegerSetting, IntegerListSetting, NumberSetting, SwitchSetting, WordSetting,
               FeatureSetting>
      kind;
  const char* help = nullptr;  // Null for a setting without a flag.
  Recorded recorded = Recorded::kAlways;

  std::string flag() const;  // Without its two dashes.
};

const std::vector<Setting>& SettingsTable();

// Every setting at its initial value, and no task.
TrainConfig InitialConfig();

// An object with the value of each setting.
Json SettingValues(const TrainConfig& config);
// Sets those that the object has.
void ApplySettings(const Json& values, TrainConfig& config);
void CheckRanges(const TrainConfig& config);

// What a run records as its settings. Each is JSON, except that a string stands bare.
Settings EncodeConfig(const TrainConfig& config);
// `task` is needed if the run's task is not a built-in one.
TrainConfig DecodeConfig(const RunRecord& record, const std::filesystem::path& origin,
                         std::shared_ptr<const Task> task);

}  // namespace gannet::internal
