#include "server/handlers.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "graph_engine/query/engine.h"
#include "protocol/feature_codec.h"
#include "protocol/limits.h"

namespace gannet::internal {
namespace {

size_t Rows(const EdgeRequest& request) { return request.nodes.size(); }
size_t Rows(const ListRequest& request) { return request.entries.size(); }
size_t Rows(const PickRequest& request) { return request.types.size(); }
size_t Rows(const LookupRequest& request) { return request.lengths.size(); }
size_t Rows(const HopsRequest& request) { return request.seeds.size(); }
size_t Rows(const FeatureRequest& request) {
  RequireInRange("the number of features", std::ssize(request.features), 0, kMaxFeatures);
  return request.nodes.size() * std::max<size_t>(request.features.size(), 1);
}

// A shard whose rows and edges are paid for from one call's budget, before they take memory.
class BudgetedShard final : public Shard {
 public:
  BudgetedShard(const Shard& shard, int64_t& budget) : shard_(shard), budget_(budget) {}

  EdgeReply Edges(const EdgeRequest& request) const override {
    Spend(std::ssize(request.nodes));
    EdgeRequest limited = request;
    limited.limit = budget_ + 1;
    EdgeReply reply = shard_.Edges(limited);
    Spend(std::ssize(reply.rows.targets));
    return reply;
  }
  FeatureReply Features(const FeatureRequest& r) const override { return shard_.Features(r); }
  ListReply List(const ListRequest& r) const override { return shard_.List(r); }
  PickReply Pick(const PickRequest& r) const override { return shard_.Pick(r); }
  LookupReply Lookup(const LookupRequest& r) const override { return shard_.Lookup(r); }
  void CheckUnchanged() const override { shard_.CheckUnchanged(); }

 private:
  void Spend(int64_t entries) const {
    budget_ -= entries;
    if (budget_ >= 0) return;
    Fail(ErrorCode::kResourceExhausted, "the hops of one call may have ", kMaxHopsEntries,
         " rows and edges; ask for them one at a time");
  }

  const Shard& shard_;
  int64_t& budget_;
};

// Decodes and checks a request, and gives it, its shard and its generation to `respond`.
template <class Request, class Respond>
Bytes Handle(Generations& generations, std::span<const std::byte> bytes, const Respond& respond) {
  Target target;
  auto request = DecodeRequest<Request>(bytes, target);
  const Generations::Handle graph = generations.Find(target.identity);
  const auto found = graph->shards.find(target.shard);
  if (found == graph->shards.end()) {
    Fail(ErrorCode::kFailedPrecondition, "the server does not hold shard ", target.shard);
  }
  if (Rows(request) > kMaxRequestRows) {
    Fail(ErrorCode::kResourceExhausted, "a request may ask for ", kMaxRequestRows, " rows, not ",
         Rows(request), "; send it in parts");
  }
  Bytes reply;
  ReadUnchanged(found->second, [&] { reply = respond(request, found->second, *graph); });
  return reply;
}

HopsReply Hops(const Generation& graph, const HopsRequest& request) {
  constexpr Engine::Limits kOnThisThread{.threads = 1, .calls = 1, .grain = 8192};
  if (std::ssize(graph.shards) != graph.info().shards) {
    Fail(ErrorCode::kFailedPrecondition, "the server does not hold every shard, as Hops needs");
  }
  int64_t budget = kMaxHopsEntries;
  std::vector<std::unique_ptr<Shard>> shards;
  shards.reserve(graph.shards.size());
  for (const auto& [number, shard] : graph.shards) {
    shards.push_back(std::make_unique<BudgetedShard>(shard, budget));
  }
  return ExpandHops(
      Engine::Handle(std::make_shared<Engine>(graph.manifest, std::move(shards), kOnThisThread)),
      request);
}

HandshakeReply Handshake(Generations& generations) {
  std::vector<HandshakeReply> offers;
  for (const Generations::Handle& graph : generations.All()) {
    offers.push_back({graph->manifest->text, graph->info().identity, graph->ShardNumbers()});
  }
  HandshakeReply reply = offers[0];
  reply.capabilities = {kBaseCapability, kDigestCapability};
  reply.earlier.assign(offers.begin() + 1, offers.end());
  return reply;
}

}  // namespace

Bytes Answer(Generations& generations, Method method, std::span<const std::byte> bytes) {
  switch (method) {
    case Method::kHandshake:
      return EncodeReply(Handshake(generations));
    case Method::kEdges:
      return Handle<EdgeRequest>(generations, bytes,
                                 [](EdgeRequest& request, const Shard& shard, const Generation&) {
                                   request.limit = kMaxReplyEdges;
                                   return EncodeReply(shard.Edges(request));
                                 });
    case Method::kFeatures:
      return Handle<FeatureRequest>(
          generations, bytes, [](const auto& request, const Shard& shard, const Generation& graph) {
            return EncodeFeatures(graph.info(), request, shard.Features(request));
          });
    case Method::kList:
      return Handle<ListRequest>(generations, bytes,
                                 [](const auto& request, const Shard& shard, const Generation&) {
                                   return EncodeReply(shard.List(request));
                                 });
    case Method::kPick:
      return Handle<PickRequest>(generations, bytes,
                                 [](const auto& request, const Shard& shard, const Generation&) {
                                   return EncodeReply(shard.Pick(request));
                                 });
    case Method::kLookup:
      return Handle<LookupRequest>(generations, bytes,
                                   [](const auto& request, const Shard& shard, const Generation&) {
                                     return EncodeReply(shard.Lookup(request));
                                   });
    case Method::kHops:
      return Handle<HopsRequest>(generations, bytes,
                                 [](const auto& request, const Shard&, const Generation& graph) {
                                   return EncodeReply(Hops(graph, request));
                                 });
  }
  Fail(ErrorCode::kInternal, "a method has no handler");
}

}  // namespace gannet::internal
