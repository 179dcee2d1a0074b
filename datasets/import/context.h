#pragma once

#include <optional>
#include <string>

#include "datasets/import/io/input_file.h"
#include "datasets/import/options.h"
#include "datasets/import/staging/corrections.h"
#include "datasets/import/summary.h"
#include "gannet/graph.h"
#include "graph_engine/build/scratch.h"

namespace gannet::internal {

// What every stage of one import uses.
struct ImportContext {
  void Progress(const std::string& stage, std::optional<double> done = std::nullopt) const {
    if (options.progress) options.progress(stage, done);
  }

  const ImportOptions& options;
  Scratch& scratch;
  Unpacker& unpacker;
  Summary& summary;
  Corrections& corrections;
  const Graph* base = nullptr;  // In an update, the graph that the tables add to.
};

}  // namespace gannet::internal
