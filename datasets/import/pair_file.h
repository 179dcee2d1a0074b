#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace gannet::internal {

struct NamedPair {
  std::string source;
  std::string target;
  std::string split;  // "train", "val", "test" or "none". Empty if the table has no such column.
};

// The types of the two ends, by which a table may name its columns.
struct PairTypes {
  std::string source;
  std::string target;
};

// Visits the rows of a table of pairs, which is read as `gannet import` reads a table of edges.
// Unless the nodes are `named`, ids are given in plain digits however they were written.
void ReadPairFile(const std::filesystem::path& path, const std::optional<PairTypes>& types,
                  bool named, const std::function<void(NamedPair)>& visit);

}  // namespace gannet::internal
