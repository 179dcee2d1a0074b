#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/common/graph_argument.h"
#include "gannet/workers.h"

// The commands of `gannet-train`, apart from their flags.
namespace gannet::cli {

// What is not given comes from the recipe, or from the run that is resumed.
struct ModelFlags {
  std::optional<std::string> recipe;
  std::optional<std::string> model;
  std::optional<uint64_t> seed;
  std::optional<int64_t> epochs;
  std::optional<int64_t> patience;
  std::optional<int64_t> batch_size;
  std::vector<int64_t> fanouts;
  std::optional<int64_t> layers;
  std::optional<int64_t> hidden;
  std::optional<int64_t> heads;
  std::optional<bool> layer_norm;
  std::optional<bool> residual;
  std::optional<bool> edge_features;
  std::optional<double> dropout;
  std::optional<double> learning_rate;
  std::optional<double> weight_decay;
};

struct PredictFlags {
  std::string output;
  std::string format;
  std::string embeddings;
  std::string attention;
  bool no_probabilities = false;
};

struct TrainFlags {
  std::vector<std::string> command;  // All that the program was given, for its workers.
  GraphArgument graph;
  std::string run;
  ModelFlags model;
  PredictFlags predict;
  std::string device = "cpu";
  std::string backend;
  int workers = 0;
  double worker_timeout = std::chrono::duration<double>(WorkerOptions().timeout).count();
  int shards = 0;
  int threads = 0;
  std::optional<int> loader_threads;
  std::optional<int64_t> checkpoint_seconds;
  int64_t checkpoint_steps = 0;
  std::string split;
  bool resume = false;
  bool force = false;
  bool json = false;
  bool timings = false;
};

void Train(const TrainFlags& flags);
void Eval(const TrainFlags& flags);
void Predict(const TrainFlags& flags);

}  // namespace gannet::cli
