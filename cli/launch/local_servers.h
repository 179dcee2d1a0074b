#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/process.h"
#include "cli/common/graph_argument.h"

namespace gannet::cli {

// `given` with the addresses and the token of local servers, in place of its own ways to connect.
GraphArgument WithLocalServers(GraphArgument given, const std::string& servers,
                               const std::filesystem::path& token_file);

// A `gannet serve` process on loopback for each shard. They end with this object or this process.
// They answer only with a token that this process and its children have.
class LocalServers {
 public:
  // A graph that is stored in another number of shards is served from a temporary copy.
  LocalServers(const GraphArgument& graph, int shards);

  // `given`, as these servers hold it.
  GraphArgument Serving(const GraphArgument& given) const;

 private:
  internal::OutputFile token_;
  std::deque<internal::Process> processes_;
  std::vector<std::string> addresses_;
};

}  // namespace gannet::cli
