#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/fail.h"
#include "gannet/workers.h"

namespace gannet::internal {

// Throws on every worker unless all give the same text. Workers that disagree would wait for each
// other, or exchange tensors of different sizes, on which Gloo ends the process.
inline void RequireAgreement(const Workers& workers, const char* what, const std::string& mine) {
  const std::vector<std::string> all = workers.Gather(mine);
  const auto other = std::ranges::find_if(all, [&](const auto& text) { return text != all[0]; });
  if (other == all.end()) return;
  Fail(ErrorCode::kFailedPrecondition, "workers 0 and ", other - all.begin(), " have different ",
       what, "; give all workers the same program, flags and graph");
}

inline void RequireSameGraph(const Workers& workers, const std::optional<Graph>& graph) {
  if (workers.size() > 1) RequireAgreement(workers, "graphs", graph ? graph->Fingerprint() : "");
}

}  // namespace gannet::internal
