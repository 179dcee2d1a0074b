// Gannet's side of compare.py.
//
//   gannet-bench export GRAPH FOLDER    writes the graph as raw arrays for the peers
//   gannet-bench CASE GRAPH THREADS     prints {"ms": [...], "work": {...}}

#include <fstream>
#include <iostream>
#include <map>

#include "base/clock.h"
#include "base/files.h"
#include "base/json.h"
#include "base/publish.h"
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
void Export(const Graph& graph, const Path& folder) {
  const auto write = [&](const char* name, const auto& array) {
    const auto bytes = std::as_bytes(std::span(array));
    internal::PublishFile(folder / name,
                          {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  };
  const Array<NodeId> nodes = graph.Nodes();
  NeighborRows rows = graph.Neighbors(nodes);
  for (NodeId& target : rows.targets)
    target = std::ranges::lower_bound(nodes, target) - nodes.begin();
  write("offsets.i64", rows.offsets);
  write("targets.i64", rows.targets);
  write("features.f32", graph.NodeFeatures(nodes, "features"));
  write("train.i64", graph.Nodes("train"));
  write("labels.i64", graph.NodeFeatures<int64_t>(nodes, "label"));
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

// The memory that is the process's own, and not the graph's mapped files.
double OwnMegabytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "RssAnon:";) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

// Whole steps of a 2-layer GAT on samples. Since batches are made ahead, a single step says little,
// so each time is the mean of ten by the clock.
template <int64_t kSteps, int64_t kWarmUp = 20, DeviceKind kDevice = DeviceKind::kCpu>
Json MinibatchSteps(const Path& folder, int threads) {
  constexpr int64_t kTogether = 10;
  constexpr int64_t kCompared = 20;  // The step whose loss the peers give.
  struct Enough : std::exception {};
  const Workers workers = Workers::Join({.device = kDevice, .threads = threads});
  const Graph graph = Graph::Open(folder, {threads});
  internal::TrainConfig config = internal::Recipe("large", "gat", graph);
  config.residual = false;
  config.patience = 0;
  Json result;
  StepTimes spent;
  auto start = Clock::now();
  const auto on_step = [&](const Steps& step, const Progress& progress) {
    if (progress.step == kCompared)
      result["work"] = {{"seeds", step.examples}, {"loss", step.loss}};
    if (progress.step > kWarmUp) spent += step.times;
    if (progress.step % kTogether != 0) return;
    if (progress.step > kWarmUp) result["ms"].push_back(MillisecondsSince(start) / kTogether);
    if (progress.step % (kSteps / 4) == 0) {
      result["notes"][internal::Text("mb_at_", progress.step)] = OwnMegabytes();
    }
    if (progress.step == kSteps) throw Enough();
    start = Clock::now();
  };
  try {
    FitOptions options{.on_step = on_step};
    internal::Train(graph, config, workers, options);
  } catch (const Enough&) {
    result["notes"]["data_ms"] = spent.data / (kSteps - kWarmUp);
    result["notes"]["reduce_ms"] = spent.reduce / (kSteps - kWarmUp);
  }
  return workers.rank() == 0 ? result : Json();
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
      {"sampling", Sampling}};
  internal::Require(
      arguments.size() == 3 && (arguments[0] == "export" || cases.contains(arguments[0])),
      "this program is run by ./run bench");
  if (arguments[0] == "export") {
    Export(Graph::Open(arguments[1]), arguments[2]);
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
