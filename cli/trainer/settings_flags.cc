#include "cli/trainer/settings_flags.h"

#include <algorithm>

#include "cli/common/command_line.h"
#include "training/settings/recipes.h"
#include "training/settings/settings_table.h"

namespace gannet::cli {
namespace {

using internal::Json;
using internal::Text;

std::string AsTyped(const Json& value) {
  if (value.is_boolean()) return value.get<bool>() ? "on" : "off";
  if (value.is_string()) return value.get<std::string>();
  return value.is_array() ? internal::Join(value, ",") : value.dump();
}

// The help of a setting, with its default in each recipe unless the table describes the default.
std::string HelpOf(const internal::Setting& setting) {
  std::string help = setting.help;
  if (help.find("(default") != std::string::npos) return help;
  std::vector<std::string> values;
  std::vector<std::string> by_recipe;
  for (const std::string& recipe : internal::RecipeNames()) {
    if (recipe == internal::kAutoRecipe) continue;
    internal::TrainConfig config = internal::InitialConfig();
    internal::ApplyRecipe(recipe, config);
    values.push_back(AsTyped(internal::SettingValues(config).at(setting.key)));
    by_recipe.push_back(Text(recipe, " ", values.back()));
  }
  const bool all_equal = std::ranges::count(values, values[0]) == std::ssize(values);
  const bool fixed =
      setting.key == std::string_view("model") || setting.key == std::string_view("seed");
  if (fixed) return Text(help, " (default: ", values[0], ")");
  return Text(help, " (default: chosen by auto; ",
              all_equal ? "otherwise " + values[0] : internal::Join(by_recipe, "; "), ")");
}

// Adds one setting's flag, whatever its kind.
struct FlagAdder {
  void operator()(const internal::IntegerSetting& kind) const {
    Option<int64_t>()->transform(Integer(kind.lowest, kind.highest));
  }

  void operator()(const internal::IntegerListSetting& kind) const {
    Option<std::vector<int64_t>>()
        ->transform(Integer(kind.lowest, kind.highest))
        ->delimiter(',')
        ->allow_extra_args(false);
  }

  void operator()(const internal::NumberSetting&) const { Option<double>(); }

  void operator()(const internal::WordSetting& kind) const {
    CLI::Option* option = Option<std::string>();
    if (!kind.choices.empty()) option->check(CLI::IsMember(kind.choices));
  }

  void operator()(const internal::SwitchSetting&) const { Switch(); }
  void operator()(const internal::FeatureSetting&) const { Switch(); }

  template <class Value>
  CLI::Option* Option() const {
    return command.add_option_function<Value>(
        "--" + setting.flag(),
        [&values = chosen, key = setting.key](const Value& value) { values[key] = value; },
        HelpOf(setting));
  }

  void Switch() const {
    command
        .add_flag_function(
            Text("--", setting.flag(), ",!--no-", setting.flag()),
            [&values = chosen, key = setting.key](int64_t count) { values[key] = count > 0; },
            HelpOf(setting))
        ->take_last();
  }

  CLI::App& command;
  const internal::Setting& setting;
  Json::object_t& chosen;
};

}  // namespace

void AddSettings(CLI::App& command, Json::object_t& chosen) {
  for (const internal::Setting& setting : internal::SettingsTable()) {
    if (setting.help != nullptr) std::visit(FlagAdder{command, setting, chosen}, setting.kind);
  }
}

}  // namespace gannet::cli
