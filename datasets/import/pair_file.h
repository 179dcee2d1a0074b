#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gannet/graph.h"

namespace gannet::internal {

struct NamedPair {
  std::string source;
  std::string target;
  std::string split;  // "train", "val", "test" or "none". Empty if no such column was read.
};

// The types of the two ends, by which a table may name its columns.
struct PairTypes {
  std::string source;
  std::string target;
};

struct PairRequest {
  std::optional<PairTypes> types;
  bool named = false;   // Otherwise ids are given in plain digits, however they were written.
  bool splits = false;  // Whether to read a split column.
};

// Visits the rows of a table of pairs, which is read as `gannet import` reads a table of edges.
void ReadPairFile(const std::filesystem::path& path, const PairRequest& wanted,
                  const std::function<void(NamedPair)>& visit);

// The ids in a list or a table of a graph's nodes, in its order.
std::vector<std::string> ReadNodeFile(const std::filesystem::path& path, const Graph& graph);

}  // namespace gannet::internal
