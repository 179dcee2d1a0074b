#pragma once

#include <cstdint>
#include <filesystem>

namespace gannet {

// What EdgePredictor::Write is to answer. docs/edges.md lists the files' columns.
struct EdgeQuestion {
  int64_t top_k = 0;            // For links: so many targets for each source.
  bool keep_known = false;      // Also targets to which the source has an edge already.
  std::filesystem::path pairs;  // Or a table of the pairs to answer for.
};

}  // namespace gannet
