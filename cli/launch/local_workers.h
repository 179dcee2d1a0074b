#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/common/graph_argument.h"

// `gannet train --workers N`: this process starts the workers, serves their store and watches them.
namespace gannet::cli {

// Runs `command` in each of `count` workers, on the graph `graph`, and prints worker 0's result. It
// passes SIGINT and SIGTERM on. When one fails, it ends the others and throws that one's error.
void RunLocalWorkers(const std::vector<std::string>& command, int count,
                     const GraphArgument& graph);

// Whether this process is such a worker.
bool StartedByLauncher();
// In such a worker, the graph to train on: the one given or, with `own_servers`, the launcher's.
GraphArgument GraphFromLauncher(const GraphArgument& given, bool own_servers);

// Runs `work`. In such a worker, an error goes to the launcher, so that the user reads one message.
void ReportingToLauncher(const std::function<void()>& work);

}  // namespace gannet::cli
