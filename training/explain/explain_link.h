#pragma once

#include "gannet/explanation.h"
#include "gannet/task.h"
#include "training/edges/pair_scorer.h"

namespace gannet::internal {

// As EdgePredictor::Explain.
Explanation ExplainLink(const SampledModel& sampled, const Task& task, Link pair,
                        const std::string& answer);

// By how much each column lowers the mean loss of some edges of the split.
std::vector<ColumnImportance> LinkImportance(const SampledModel& sampled, const Task& task,
                                             const std::string& split);

}  // namespace gannet::internal
