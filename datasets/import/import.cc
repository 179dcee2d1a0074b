#include "datasets/import/import.h"

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "base/files.h"
#include "datasets/import/assemble/assemble.h"
#include "datasets/import/formats/inputs.h"
#include "graph_engine/build/graph_writer.h"

namespace gannet::internal {
namespace {

void CheckOptions(const ImportOptions& options) {
  const bool tables =
      !std::ranges::all_of(options.tables, [](const auto& paths) { return paths.empty(); });
  Require(options.path.empty() ? !options.tables[0].empty() : !tables,
          "give either PATH, or --edges with any of --nodes, --features and --labels");
  RequireInRange("the number of shards", options.build.shards, 1, kMaxShards);
  for (const auto* three : {&options.split_values, &options.split_types}) {
    Require(three->empty() || three->size() == kSplitNames.size(),
            "--split-values and --split-types take three values, for train, val and test");
  }
  const auto& ratios = options.split_ratios;
  Require(ratios[0] > 0 && ratios[1] >= 0 && ratios[2] >= 0 &&
              std::reduce(ratios.begin(), ratios.end()) <= 1 + 1e-9,
          "--split-ratios takes three shares that add up to at most 1, such as 0.6,0.2,0.2");
}

void CheckChoices(const Intake& intake) {
  for (const auto& [role, choices] : intake.options.columns) {
    for (const std::string& choice : choices) {
      const std::string flag = Text(kRoleFlags[role], " ", choice);
      Require(choice == "none" || intake.found_columns.contains(flag), flag,
              " matches no column of the text tables");
    }
  }
  const DeepGnnOptions& deepgnn = intake.options.deepgnn;
  Require((!deepgnn.input_feature && !deepgnn.label_feature) || !intake.edges.name.empty(),
          "--input-feature and --label-feature are for DeepGNN's formats; if the file is one, pass "
          "--format");
}

Summary ReadAndWrite(const ImportOptions& options, Scratch& scratch,
                     const std::filesystem::path& folder) {
  Unpacker unpacker(scratch, options.max_unpacked);
  const Inputs inputs = ListInputs(options, unpacker);
  const std::unique_ptr<Intake> intake = ReadInputs(inputs, options, scratch, unpacker);
  CheckChoices(*intake);
  Assemble(*intake, folder);
  return std::move(intake->summary);
}

}  // namespace

Summary Import(const ImportOptions& options) {
  CheckOptions(options);
  const std::filesystem::path folder = Resolve(options.output);
  CheckTarget(folder, options.build.force);
  Scratch scratch(folder.parent_path(), options.build.memory);
  try {
    return ReadAndWrite(options, scratch, folder);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) throw;
    throw Error(ErrorCode::kDataLoss, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    Fail(ErrorCode::kInternal, "cannot read ", error.path1(), ": ", error.code().message());
  }
}

}  // namespace gannet::internal
