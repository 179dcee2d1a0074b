#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/names.h"
#include "gannet/array.h"

namespace grpc {
class ByteBuffer;
}  // namespace grpc

// What a client and a server share about calls, apart from their messages.
namespace gannet::internal {

inline constexpr const char* kServiceName = "gannet.v1.GraphService";
// Everything in graph.proto so far, and the random generator of docs/randomness.md.
inline constexpr const char* kBaseCapability = "v1";
inline constexpr const char* kDigestCapability = "digest";  // It answers for kDigestFeature.

enum class Method : uint8_t { kHandshake, kEdges, kFeatures, kList, kPick, kLookup, kHops };
inline constexpr size_t kMethods = 7;
inline constexpr EnumNames<Method, kMethods> kMethodNames{
    {"Handshake", "Edges", "Features", "List", "Pick", "Lookup", "Hops"}};

// As in "/gannet.v1.GraphService/Edges".
const std::string& MethodPath(Method method);

inline constexpr const char* kTokenHeader = "authorization";
inline constexpr const char* kTokenPrefix = "Bearer ";
// A trailer on every error of the server's own, which tells it from a failure of the transport.
inline constexpr const char* kRefusalTrailer = "gannet-refusal";

using Bytes = Array<std::byte>;

// A message in the pieces in which it arrived.
struct Received {
  std::vector<std::span<const std::byte>> pieces;
  std::shared_ptr<const void> owner;

  Bytes Joined() const;
};

// Neither copies the bytes.
grpc::ByteBuffer ToBuffer(Bytes bytes);
Received FromBuffer(const grpc::ByteBuffer& buffer);

// Before a channel or a server is made. Includes RequireOwnGrpc.
void PrepareGrpc();

// gRPC's threads and locks do not survive fork(), and a call in the child may hang. So the first
// process to get here owns gRPC; in its forked children one is false and the other throws.
bool OwnsGrpc();
void RequireOwnGrpc();

}  // namespace gannet::internal
