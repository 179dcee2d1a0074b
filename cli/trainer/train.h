#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "cli/common/graph_argument.h"
#include "gannet/edge_question.h"
#include "gannet/predictor.h"
#include "gannet/workers.h"

// The commands of `gannet-train`, apart from their flags.
namespace gannet::cli {

struct TrainFlags {
  std::vector<std::string> command;  // All that the program was given, for its workers.
  GraphArgument graph;
  std::string run;
  internal::Json::object_t settings;  // Those that were given, by their keys.
  PredictionFiles files;
  EdgeQuestion question;
  std::filesystem::path negatives;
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
  int repeats = 1;
  bool tune = false;
  int64_t trials = 0;
  double minutes = 0;
  std::vector<std::string> nodes;  // To predict for, or to explain.
  std::filesystem::path nodes_file;
  std::vector<std::string> link;
  std::string answer;
  int64_t top = 10;
  std::filesystem::path picture;
  bool resume = false;
  bool force = false;
  bool json = false;
  bool timings = false;
};

void Train(const TrainFlags& flags);  // Also `tune`.
void Eval(const TrainFlags& flags);
void Predict(const TrainFlags& flags);
void Explain(const TrainFlags& flags);

}  // namespace gannet::cli
