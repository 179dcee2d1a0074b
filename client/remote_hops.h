#pragma once

#include <optional>
#include <string>

#include "client/replicas.h"
#include "graph_engine/query/blocks.h"

namespace gannet::internal {

// Asks servers that hold every shard for all hops at once, and checks the reply. Nothing when the
// request or the reply is too large for one call, or when the request wants edge times.
std::optional<HopsReply> AskForHops(const Replicas& servers, const std::string& identity,
                                    const HopsRequest& request);

}  // namespace gannet::internal
