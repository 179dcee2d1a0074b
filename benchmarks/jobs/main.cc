// Gannet's side of the cases that use a trained model.
//
//   gannet-bench-predict CASE RUN GRAPH THREADS    prints {"ms": [...], "work": {...}}

#include <ATen/core/Tensor.h>

#include <iostream>
#include <map>

#include "base/clock.h"
#include "base/fail.h"
#include "base/json.h"
#include "gannet/edge_predictor.h"
#include "gannet/predictor.h"

namespace gannet {
namespace {

using internal::Json;
using Path = std::filesystem::path;

// The times of call(1) to call(count - 1), after call(0) has warmed up, and the mean of all
// results.
template <class Call>
std::pair<std::vector<double>, double> Timed(int64_t count, const Call& call) {
  std::vector<double> times;
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    const auto start = internal::Clock::now();
    sum += call(i);
    if (i > 0) times.push_back(internal::MillisecondsSince(start));
  }
  return {times, sum / static_cast<double>(count)};
}

double SizeOfLogits(const at::Tensor& logits) { return logits.abs().mean().item<double>(); }

Json PredictAll(const Path& run, const Graph& graph) {
  const Predictor predictor = Predictor::Load(run, graph);
  const Array<NodeId> nodes = graph.Nodes();
  const auto [ms, size] = Timed(3, [&](int64_t) { return SizeOfLogits(predictor.Outputs(nodes)); });
  return {{"ms", ms}, {"work", {{"logits", size}}}};
}

Json PredictOne(const Path& run, const Graph& graph) {
  const Predictor predictor = Predictor::Load(run, graph);
  const auto [ms, size] =
      Timed(1000, [&](NodeId node) { return SizeOfLogits(predictor.Outputs(std::array{node})); });
  return {{"ms", ms}, {"work", {{"logits", size}}}};
}

Json TopK(const Path& run, const Graph& graph) {
  const EdgePredictor predictor = EdgePredictor::Load(run, graph);
  const Array<NodeId> nodes = graph.Nodes();
  const auto [ms, rows] =
      Timed(3, [&](int64_t) { return static_cast<double>(predictor.TopK(nodes, 10).size()); });
  return {{"ms", ms}, {"work", {{"rows", static_cast<int64_t>(rows)}}}};
}

void RunCase(const std::vector<std::string>& arguments) {
  const std::map<std::string, Json (*)(const Path&, const Graph&)> cases{
      {"predict-all", PredictAll}, {"predict-one", PredictOne}, {"top-k", TopK}};
  internal::Require(arguments.size() == 4 && cases.contains(arguments[0]),
                    "this program is run by ./run bench");
  const int threads = Workers::Join({.threads = std::stoi(arguments[3])}).threads();
  std::cout << cases.at(arguments[0])(arguments[1], Graph::Open(arguments[2], {threads})) << '\n';
}

}  // namespace
}  // namespace gannet

int main(int argc, char** argv) {
  try {
    gannet::RunCase({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "gannet-bench-predict: " << error.what() << '\n';
    return 1;
  }
}
