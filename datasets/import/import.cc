#include "datasets/import/import.h"

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "base/files.h"
#include "datasets/import/assemble/assemble.h"
#include "datasets/import/assemble/description.h"
#include "datasets/import/formats/inputs.h"
#include "datasets/import/staging/rereading.h"
#include "datasets/import/update/base_rules.h"
#include "datasets/import/update/update.h"
#include "graph_engine/build/graph_writer.h"

namespace gannet::internal {
namespace {

void CheckInputs(const ImportOptions& options) {
  const bool tables =
      !std::ranges::all_of(options.tables, [](const auto& paths) { return paths.empty(); });
  const bool removals = !options.removed_nodes.empty() || !options.removed_edges.empty();
  if (!options.base.empty()) {
    Require(options.path.empty() && (tables || removals),
            "with --base, give any of --edges, --nodes, --features, --labels, --remove-nodes and "
            "--remove-edges, and no PATH");
    return;
  }
  Require(!removals, "--remove-nodes and --remove-edges need --base");
  Require(options.path.empty() ? !options.tables[0].empty() : !tables,
          "give either PATH, or --edges with any of --nodes, --features and --labels");
}

void CheckOptions(const ImportOptions& options) {
  CheckInputs(options);
  RequireInRange("the number of shards", options.build.shards, options.base.empty() ? 1 : 0,
                 kMaxShards);
  for (const auto* three : {&options.split_values, &options.split_types}) {
    Require(three->empty() || three->size() == kSplitNames.size(),
            "--split-values and --split-types take three values, for train, val and test");
  }
  const auto& ratios = options.split_ratios;
  Require(ratios[0] > 0 && ratios[1] >= 0 && ratios[2] >= 0 &&
              std::reduce(ratios.begin(), ratios.end()) <= 1 + 1e-9,
          "--split-ratios takes three shares that add up to at most 1, such as 0.6,0.2,0.2");
}

void ReadAndCheck(const Inputs& inputs, const ImportContext& context, StagedGraph& graph) {
  TableLoader loader(context, graph);
  ReadInputs(inputs, loader);
  loader.CheckChoices(context.options);
  const DeepGnnOptions& deepgnn = context.options.deepgnn;
  Require(
      (!deepgnn.input_feature && !deepgnn.label_feature) || graph.conventions().numbered_features,
      "--input-feature and --label-feature are for DeepGNN's formats; if the file is one, pass "
      "--format");
}

}  // namespace

Summary ImportInputs(const Inputs& inputs, const ImportOptions& options, Scratch& scratch,
                     Unpacker& unpacker, const std::filesystem::path& folder) {
  return ReadUntilSettled({}, unpacker, [&](Corrections& corrections, Summary& summary) {
    const ImportContext context{options, scratch, unpacker, summary, corrections};
    StagedGraph graph(scratch, options, corrections);
    ReadAndCheck(inputs, context, graph);
    DescribeNames(corrections, summary);
    Assemble(graph, context, folder);
  });
}

Summary Import(const ImportOptions& options) {
  CheckOptions(options);
  const std::filesystem::path folder = Resolve(options.output);
  CheckTarget(folder, options.build.force);
  Scratch scratch(folder.parent_path(), options.build.memory);
  std::optional<BaseGraph> base;
  ImportOptions with_base;
  if (!options.base.empty()) {
    base.emplace(options.base, scratch);
    with_base = OptionsOfUpdate(options, *base, RecordOf(*base));
  }
  try {
    Unpacker unpacker(scratch, options.max_unpacked);
    if (base) return Update(options, with_base, *base, scratch, unpacker, folder);
    return ImportInputs(ListInputs(options, unpacker), options, scratch, unpacker, folder);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) throw;
    throw Error(ErrorCode::kDataLoss, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    Fail(ErrorCode::kInternal, "cannot read ", error.path1(), ": ", error.code().message());
  }
}

}  // namespace gannet::internal
