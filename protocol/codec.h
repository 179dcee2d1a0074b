#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "graph_engine/query/blocks.h"
#include "graph_engine/shard/shard.h"
#include "protocol/wire.h"

// Converts between the structs of shard.h and blocks.h and the bytes of graph.proto's messages. A
// feature reply has its own codec.
namespace gannet::internal {

// Whom a request is meant for.
struct Target {
  std::string identity;
  int32_t shard = 0;
};

struct HandshakeReply {
  std::string manifest;
  std::string identity;
  std::vector<int32_t> shards;
  std::vector<std::string> capabilities;
  std::vector<HandshakeReply> earlier;  // Without capabilities or earlier ones of their own.
};

template <class Request>
Bytes EncodeRequest(const Request& request, const Target& target);

// Throws kInvalidArgument for a malformed message, and kFailedPrecondition for an unknown field.
template <class Request>
Request DecodeRequest(std::span<const std::byte> bytes, Target& target);

template <class Reply>
Bytes EncodeReply(const Reply& reply);

// Throws kDataLoss for a malformed message.
template <class Reply>
Reply DecodeReply(std::span<const std::byte> bytes);

}  // namespace gannet::internal
