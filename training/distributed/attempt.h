#pragma once

#include <set>
#include <string>

#include "gannet/workers.h"

namespace gannet::internal {

// One start of the workers. After a failure torchrun, and after a requeue Slurm, start them again.
// They must then continue what they saved, whatever their flags say of a run that exists.
struct Attempt {
  // For a file that this attempt writes.
  std::string Signature() const;
  // Whether an earlier attempt of the same job wrote that file.
  bool Continues(const std::string& signature) const;

  // Each names something that outlives the workers: a launcher, its store or a Slurm job. Any one
  // identifies the job, since a restart may replace some of its machines.
  std::set<std::string> starters;
  bool repeated = false;
};

// What this process's environment says.
Attempt ReadAttempt();
// What all the workers know between them. It is an exchange, whose result AttemptOf then gives.
Attempt MergedAttempts(const Attempt& own, const Workers& workers);

}  // namespace gannet::internal
