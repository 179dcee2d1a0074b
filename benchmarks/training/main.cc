// Gannet's side of compare.py.
//
//   gannet-bench export GRAPH FOLDER         writes the graph as raw arrays for the peers
//   gannet-bench export-CASE GRAPH FOLDER    writes what they need beside it for some cases
//   gannet-bench CASE GRAPH THREADS          prints {"ms": [...], "work": {...}}

#include <iostream>
#include <map>

#include "base/clock.h"
#include "base/json.h"
#include "benchmarks/training/default_models.h"
#include "benchmarks/training/steps.h"
#include "gannet/blocks.h"
#include "training/settings/recipes.h"
#include "training/trainer/trainer.h"

namespace gannet {
namespace {

using internal::Clock;
using internal::Json;
using internal::MillisecondsSince;
using Path = std::filesystem::path;

// The peers need ids without gaps, so a node goes by its place in the listing.
void Export(const Path& stored, const Path& folder) {
  const Graph graph = Graph::Open(stored);
  const Array<NodeId> nodes = graph.Nodes();
  NeighborRows rows = graph.Neighbors(nodes);
  for (NodeId& target : rows.targets)
    target = std::ranges::lower_bound(nodes, target) - nodes.begin();
  WriteRaw(folder / "offsets.i64", rows.offsets);
  WriteRaw(folder / "targets.i64", rows.targets);
  WriteRaw(folder / "features.f32", graph.NodeFeatures(nodes, "features"));
  WriteRaw(folder / "train.i64", graph.Nodes("train"));
  WriteRaw(folder / "labels.i64", graph.NodeFeatures<int64_t>(nodes, "label"));
}

// Steps of the paper's recipe.
template <bool kEveryNode>
Json CoraStep(const Path& folder, int threads) {
  constexpr int kWarmUp = 20;
  const Workers workers = Workers::Join({.threads = threads});
  const Graph graph = Graph::Open(folder);
  internal::TrainConfig config = internal::Recipe("paper", "gat", graph);
  if (kEveryNode) config.train_split = kAllNodes;
  config.epochs = 220;
  config.patience = 0;
  std::vector<double> times;
  const auto result = internal::Train(graph, config, workers,
                                      {.on_epoch = [&](const Epoch& epoch, const Progress&) {
                                        if (epoch.number > kWarmUp)
                                          times.push_back(epoch.times.training());
                                      }});
  return {
      {"ms", times},
      {"work", {{"seeds", result.train.count}, {"accuracy", result.train.accuracy.value_or(0)}}}};
}

// Whole steps of a 2-layer GAT on samples.
template <int64_t kSteps, int64_t kWarmUp = 20, DeviceKind kDevice = DeviceKind::kCpu>
Json MinibatchSteps(const Path& folder, int threads) {
  const Workers workers = Workers::Join({.device = kDevice, .threads = threads});
  const Graph graph = Graph::Open(folder, {threads});
  internal::TrainConfig config = internal::Recipe("large", "gat", graph);
  config.residual = false;
  return TimeSteps(graph, config, workers, kSteps, kWarmUp);
}

// Times are for a million sampled edges.
Json Sampling(const Path& folder, int threads) {
  constexpr uint64_t kWarmUp = 10;
  constexpr uint64_t kBatches = 100;
  const auto opening = Clock::now();
  const Graph graph = Graph::Open(folder, {threads});
  const double open_ms = MillisecondsSince(opening);
  std::vector<double> times;
  double first_hop = 0;
  for (uint64_t step = 0; step < kWarmUp + kBatches; ++step) {
    const Array<NodeId> seeds = graph.SampleNodes({1024, Strategy::kUniform, {}, {0, step}});
    const auto start = Clock::now();
    const Blocks sample = SampleBlocks(graph, seeds, {.fanouts = {15, 10, 5}, .key = {0, step}});
    const double time = MillisecondsSince(start);
    if (step < kWarmUp) continue;
    int64_t edges = 0;
    for (const Block& block : sample.blocks) edges += block.num_edges();
    times.push_back(time * 1e6 / static_cast<double>(edges));
    first_hop += static_cast<double>(sample.blocks.back().num_edges()) / kBatches;
  }
  return {
      {"ms", times}, {"work", {{"first_hop_edges", first_hop}}}, {"notes", {{"open_ms", open_ms}}}};
}

void RunCase(const std::vector<std::string>& arguments) {
  const std::map<std::string, Json (*)(const Path&, int)> cases{
      {"cora-step", CoraStep<false>},
      {"cora-full-step", CoraStep<true>},
      {"minibatch-step", MinibatchSteps<100>},
      {"sampled-step", MinibatchSteps<400, 200, DeviceKind::kCuda>},
      {"flat-memory", MinibatchSteps<2000>},
      {"deep-step", DeepStep},
      {"link-step", LinkStep},
      {"sampling", Sampling}};
  const std::map<std::string, void (*)(const Path&, const Path&)> exports{
      {"export", Export},
      {"export-deep-step", ExportDeepStep},
      {"export-link-step", ExportLinkStep}};
  internal::Require(
      arguments.size() == 3 && (exports.contains(arguments[0]) || cases.contains(arguments[0])),
      "this program is run by ./run bench");
  if (exports.contains(arguments[0])) {
    exports.at(arguments[0])(arguments[1], arguments[2]);
    return;
  }
  const Json result = cases.at(arguments[0])(arguments[1], std::stoi(arguments[2]));
  if (!result.is_null()) std::cout << result << '\n';
}

}  // namespace
}  // namespace gannet

int main(int argc, char** argv) {
  try {
    gannet::RunCase({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "gannet-bench: " << error.what() << '\n';
    return 1;
  }
}
