#pragma once

#include <optional>

#include "gannet/predictor.h"
#include "gannet/task.h"
#include "training/tasks/focus.h"

// The flags of `gannet predict` that models of nodes and of edges share.
namespace gannet::internal {

// What a run has settled about its answers.
struct AnswerRules {
  std::shared_ptr<const Task> task;
  std::string cut_note;     // For the log, if the task has a cut of its own.
  std::string rarer_class;  // Of two, among the training labels. Empty if it is not known.
};

// The task that gives the files' rows. It tells the log where the cut lies.
std::shared_ptr<const Task> TaskForFiles(const AnswerRules& rules, const PredictionFiles& files,
                                         const Log& log);

// Nothing unless the files are to be ranked.
std::optional<Focus> RankingOfFiles(const Task& task, const PredictionFiles& files);

// The places of `scores`, the highest first. Equal ones keep their order.
Array<int64_t> BestFirst(std::span<const double> scores);

}  // namespace gannet::internal
