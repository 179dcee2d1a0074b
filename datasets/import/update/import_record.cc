#include "datasets/import/update/import_record.h"

#include <functional>
#include <tuple>

#include "base/json.h"
#include "graph_engine/schema.h"

namespace gannet::internal {
namespace {

constexpr EnumNames<Merge, 3> kMergeNames{{"none", "first", "sum"}};
constexpr EnumNames<MissingNodes, 3> kMissingNodesNames{{"error", "drop", "create"}};

// Calls visit(flag, member, the names of an enum's values...) for each flag that has one value.
// `member` takes ImportOptions to that value.
template <class Visitor>
void ForEachRecordedFlag(const Visitor& visit) {
  const auto rule = [](auto field) {
    return [field](auto& options) -> auto& { return options.build.rules.*field; };
  };
  visit("--undirected", rule(&EdgeRules::undirected));
  visit("--drop-self-loops", rule(&EdgeRules::drop_self_loops));
  visit("--merge", rule(&EdgeRules::merge), kMergeNames);
  visit("--missing-nodes", rule(&EdgeRules::missing_nodes), kMissingNodesNames);
  visit("--text-ids", &ImportOptions::text_ids);
  visit("--missing-values", &ImportOptions::missing_values, kMissingValuesNames);
  visit("--time-format", &ImportOptions::time_format);
  visit("--label-separator", &ImportOptions::label_separator);
  visit("--spellings", &ImportOptions::spellings, kSpellingsNames);
  visit("--split-values", &ImportOptions::split_values);
  visit("--split-types", &ImportOptions::split_types);
  visit("--split-ratios", &ImportOptions::split_ratios);
  visit("--seed", &ImportOptions::seed);
  for (size_t kind = 0; kind < kTableNames.names.size(); ++kind) {
    const auto mark = [kind](auto& options) -> auto& { return options.text[kind].decimal; };
    visit(Text("--decimal ", kTableNames.names[kind]), mark, kDecimalNames);
  }
}

Json EncodeFlags(const ImportOptions& options) {
  const ImportOptions defaults;
  Json flags = Json::object();
  ForEachRecordedFlag([&](const std::string& flag, const auto& member, const auto&... names) {
    const auto& value = std::invoke(member, options);
    if (value == std::invoke(member, defaults)) return;
    if constexpr (sizeof...(names) > 0) {
      flags[flag] = std::get<0>(std::tie(names...))[value];
    } else {
      flags[flag] = value;
    }
  });
  if (options.missing_labels) flags["--missing-labels"] = *options.missing_labels;
  for (const auto& [role, choices] : options.columns) flags[Text(kRoleFlags[role])] = choices;
  for (const auto& [column, kind] : options.column_kinds) {
    flags["--column-kinds"][column] = kColumnKindNames[kind];
  }
  return flags;
}

ImportOptions DecodeFlags(const Json& flags) {
  ImportOptions options;
  ForEachRecordedFlag([&](const std::string& flag, const auto& member, const auto&... names) {
    if (!flags.contains(flag)) return;
    auto& value = std::invoke(member, options);
    if constexpr (sizeof...(names) > 0) {
      value = std::get<0>(std::tie(names...)).Parse(flags[flag].get<std::string>());
    } else {
      flags[flag].get_to(value);
    }
  });
  if (flags.contains("--missing-labels")) {
    options.missing_labels = flags["--missing-labels"].get<std::vector<std::string>>();
  }
  for (const std::string_view flag : kRoleFlags.names) {
    if (flags.contains(flag)) flags[Text(flag)].get_to(options.columns[kRoleFlags.Parse(flag)]);
  }
  const Json kinds = flags.value("--column-kinds", Json::object());
  for (const auto& [column, kind] : kinds.items()) {
    options.column_kinds[column] = kColumnKindNames.Parse(kind.get<std::string>());
  }
  return options;
}

}  // namespace

std::string EncodeImportRecord(const ImportRecord& record) {
  return JsonText(Json{{"flags", EncodeFlags(record.flags)},
                       {"types_without_table", record.types_without_table},
                       {"drawn_splits", record.drawn_splits}});
}

ImportRecord DecodeImportRecord(const std::string& text) {
  try {
    const Json json = ParseJson(text);
    return {DecodeFlags(json.at("flags")), json.at("types_without_table"), json.at("drawn_splits")};
  } catch (const std::exception& error) {
    Fail(ErrorCode::kFailedPrecondition,
         "cannot understand how the old graph was imported: ", error.what(),
         "; if a newer Gannet wrote it, upgrade");
  }
}

ImportOptions WithEarlierFlags(ImportOptions given, const ImportOptions& earlier) {
  const ImportOptions defaults;
  ForEachRecordedFlag([&](const std::string&, const auto& member, const auto&...) {
    auto& value = std::invoke(member, given);
    if (value == std::invoke(member, defaults)) value = std::invoke(member, earlier);
  });
  if (!given.missing_labels) given.missing_labels = earlier.missing_labels;
  given.columns.insert(earlier.columns.begin(), earlier.columns.end());
  given.column_kinds.insert(earlier.column_kinds.begin(), earlier.column_kinds.end());
  return given;
}

}  // namespace gannet::internal
