#pragma once

#include <map>
#include <string>
#include <string_view>

#include "gannet/run.h"

namespace gannet::internal {

inline constexpr std::string_view kReportTitleEnd = " - Gannet</title>";

struct Report {
  const RunOptions& options;
  const Progress& progress;
  const std::map<std::string, Score>& scores;  // By split.
  const std::vector<Baseline>& baselines;
  const std::vector<ColumnImportance>& importance;  // The highest first.
  bool finished;
};

// A page that needs no other file and runs no script.
std::string ReportPage(const Report& report);

}  // namespace gannet::internal
