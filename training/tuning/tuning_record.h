#pragma once

#include <string>
#include <vector>

#include "training/trainer/trials.h"
#include "training/tuning/search_space.h"

// What tuning.json holds. docs/runs.md specifies it.
namespace gannet::internal {

enum class TrialEnd : uint8_t { kFinished, kBehind, kOutOfTime, kDiverged };

struct TrialRecord {
  // The mean merit of its seeds, and among equals the first seed's loss. Higher is better.
  std::pair<double, double> Standing() const;

  Proposal proposal;
  std::string flags;
  TrialEnd end = TrialEnd::kFinished;
  Merit merit;
  int64_t epochs = 0;
  double seconds = 0;
  std::vector<double> curve;    // The best merit up to each of the checks that it reached.
  std::vector<double> repeats;  // The merits of the same settings with the following seeds.
};

// A limit of 0 is none.
struct TuningBudget {
  int64_t trials = 0;
  double minutes = 0;
};

struct TuningRecord {
  // Of the trials that did not diverge, the best first.
  std::vector<size_t> Ranking() const;

  std::string fingerprint;
  Json chosen;
  TuningBudget budget;
  double seconds = 0;
  std::string launch;  // Attempt::Signature
  std::vector<TrialRecord> trials;
};

std::string EncodeTuning(const TuningRecord& record);
// Throws kFailedPrecondition. `file` is for the message.
TuningRecord DecodeTuning(const std::string& text, const std::filesystem::path& file);

}  // namespace gannet::internal
