#include "training/distributed/attempt.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <iterator>

#include "base/fail.h"
#include "training/distributed/launch_variables.h"

namespace gannet::internal {
namespace {

// One launcher or job may run several commands in turn, and each continues only its own run.
std::string StarterOfThisCommand(const std::string& launcher) {
  std::ifstream file("/proc/self/cmdline");
  const std::string command(std::istreambuf_iterator<char>(file), {});
  return Text(std::hex, std::hash<std::string>()(launcher + '\0' + command));
}

bool IsAboveZero(const char* count) { return !Variable(count).empty() && Variable(count) != "0"; }

std::set<std::string> StartersIn(const std::string& signature) {
  return absl::StrSplit(signature, ' ', absl::SkipEmpty());
}

}  // namespace

std::string Attempt::Signature() const { return Join(starters, " "); }

bool Attempt::Continues(const std::string& signature) const {
  return repeated && std::ranges::any_of(StartersIn(signature), [&](const std::string& starter) {
           return starters.contains(starter);
         });
}

Attempt ReadAttempt() {
  Attempt attempt{.repeated = IsAboveZero("TORCHELASTIC_RESTART_COUNT") ||
                              IsAboveZero("SLURM_RESTART_COUNT")};
  if (const std::string run = Variable("TORCHELASTIC_RUN_ID"); !run.empty()) {
    // Users reuse a run's id, and by default it is "none". Each torchrun has a folder of its own.
    const std::string file = Variable("TORCHELASTIC_ERROR_FILE");
    attempt.starters.insert(StarterOfThisCommand(run + file.substr(0, file.rfind("/attempt_"))));
  }
  if (const std::string job = Variable("SLURM_JOB_ID"); !job.empty()) {
    attempt.starters.insert(StarterOfThisCommand(Variable("SLURM_CLUSTER_NAME") + job));
  }
  return attempt;
}

Attempt MergedAttempts(const Attempt& own, const Workers& workers) {
  Attempt all;
  for (const std::string& part : workers.Gather((own.repeated ? "+" : "-") + own.Signature())) {
    all.repeated |= part.starts_with('+');
    all.starters.merge(StartersIn(part.substr(1)));
  }
  return all;
}

}  // namespace gannet::internal
