#pragma once

#include "training/tuning/tuning_record.h"

namespace gannet::internal {

struct TuningOptions {
  std::filesystem::path folder;
  ExistingRun existing = ExistingRun::kRefuse;
  TuningBudget budget;  // Without a limit: that of the tuning to resume, or else 20 trials.
  FitOptions fit;       // For the loader and the checkpoints.
  Log log;
};

struct TuningResult {
  Job job;
  int64_t trials = 0;
  std::string flags;
};

// Searches for the settings that do best on the validation split, and never reads the test split.
// It leaves the best trial's last checkpoint in the folder, so that resuming the job there only
// tests it and writes the run. Every worker must call it.
TuningResult Tune(const Json& chosen, const Graph& stored, const Workers& workers,
                  const TuningOptions& options);

}  // namespace gannet::internal
