#pragma once

#include <filesystem>
#include <vector>

#include "base/publish.h"
#include "gannet/run.h"

namespace gannet::internal {

// metrics.jsonl and the TensorBoard events. They replace those in the folder, and start with the
// epochs given, so that a resumed run has each epoch once.
class RunLogs {
 public:
  RunLogs(const std::filesystem::path& folder, const std::vector<Epoch>& epochs);

  void Add(const Epoch& epoch);

 private:
  DraftFile metrics_;
  DraftFile events_;
};

double SecondsSince1970();

}  // namespace gannet::internal
