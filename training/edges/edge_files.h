#pragma once

#include "gannet/edge_predictor.h"
#include "gannet/task.h"
#include "training/edges/pair_scorer.h"

namespace gannet::internal {

// EdgePredictor::Write. Returns what it wrote, for the log: "12 pairs".
std::string WriteEdgeFile(const SampledModel& sampled, const Task& task,
                          const PredictionFiles& files, const EdgeQuestion& question,
                          const Workers& workers, const Log& log);

}  // namespace gannet::internal
