#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/common/graph_argument.h"
#include "datasets/import/options.h"
#include "gannet/sampling.h"

// The commands of `gannet`, apart from their flags. Each prints its result to standard output.
namespace gannet::cli {

void Info(const Graph& graph, bool json);

void ImportAndReport(const internal::ImportOptions& options);

// The flags of every kind of `gannet query`.
struct QueryFlags {
  GraphArgument graph;
  std::vector<std::string> nodes;
  std::vector<std::string> single_nodes;
  std::vector<std::string> types;  // Names or numbers.
  std::vector<Time> times;
  std::vector<std::string> excluded;  // Sources and targets in turn.
  std::vector<std::string> with;
  std::vector<std::string> features;
  std::string strategy = "uniform";
  std::string split{kAllNodes};
  std::vector<int64_t> fanouts;
  uint64_t seed = 0;
  int64_t count = 0;
  int hops = 1;
  bool sparse = false;
  bool all_columns = false;
  bool no_reverse_edges = false;
  bool no_self_loops = false;
  PageRankOptions page_rank;
  WalkOptions walk;
};

// `kind` is the name of the subcommand.
void Query(const std::string& kind, const QueryFlags& flags);

}  // namespace gannet::cli
