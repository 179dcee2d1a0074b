#include "client/remote_hops.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "protocol/codec.h"
#include "protocol/limits.h"

namespace gannet::internal {
namespace {

void Expect(bool ok) {
  if (!ok) Fail(ErrorCode::kDataLoss, "a server's hops do not match the request");
}

// One more than the largest.
int64_t CountNumbered(const Array<int32_t>& numbers) {
  uint32_t largest = 0;
  for (const int32_t number : numbers) largest = std::max(largest, static_cast<uint32_t>(number));
  return numbers.empty() ? 0 : int64_t{largest} + 1;
}

// Kernels index by these numbers without looking.
void Check(const HopsRequest& request, const HopsReply& reply) {
  const auto sized = [](const auto& column, bool wanted, size_t size) {
    return column.size() == (wanted ? size : 0);
  };
  Expect(reply.hops.size() == request.fanouts.size() &&
         reply.seed_positions.size() == request.seeds.size() &&
         sized(reply.times, !request.times.empty(), reply.nodes.size()) &&
         sized(reply.degrees, request.degrees, reply.nodes.size()));
  int64_t first = 0;
  int64_t known = CountNumbered(reply.seed_positions);
  for (const auto& [rows, columns, vertices] : reply.hops) {
    Expect(std::ssize(rows.offsets) == known - first + 1 && rows.offsets[0] == 0 &&
           std::ranges::is_sorted(rows.offsets) && rows.offsets.back() == std::ssize(columns) &&
           vertices == std::max(known, CountNumbered(columns)) &&
           sized(rows.weights, request.columns.weights, columns.size()) &&
           sized(rows.types, request.columns.types, columns.size()) &&
           sized(rows.positions, request.columns.positions, columns.size()));
    if (request.new_rows_only) first = known;
    known = vertices;
  }
  Expect(known == std::ssize(reply.nodes));
}

}  // namespace

std::optional<HopsReply> AskForHops(const Replicas& servers, const std::string& identity,
                                    const HopsRequest& request) {
  // The Hops call has no edge times. Edges has them, so the caller goes hop by hop.
  if (request.columns.times) return std::nullopt;
  if (std::ssize(request.seeds) > kMaxRequestRows) return std::nullopt;
  Bytes bytes = EncodeRequest(request, {identity});
  if (std::ssize(bytes) > kMaxRequestBytes) return std::nullopt;
  try {
    auto reply = DecodeReply<HopsReply>(servers.Call(Method::kHops, std::move(bytes)).Joined());
    Check(request, reply);
    return reply;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
    return std::nullopt;
  }
}

}  // namespace gannet::internal
