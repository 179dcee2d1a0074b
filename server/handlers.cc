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

}  // namespace

Handlers::Handlers(const std::filesystem::path& folder, const std::vector<int>& shards)
    : manifest_(std::make_shared<const Manifest>(ReadManifest(folder))) {
  const int count = info().shards;
  for (const int shard : shards) RequireInRange("a shard of this graph", shard, 0, count - 1);
  for (int shard = 0; shard < count; ++shard) {
    if (shards.empty() || std::ranges::count(shards, shard) > 0) {
      shards_.try_emplace(shard, folder, manifest_, shard);
    }
  }
}

std::vector<int32_t> Handlers::ShardNumbers() const {
  std::vector<int32_t> numbers;
  numbers.reserve(shards_.size());
  for (const auto& [number, shard] : shards_) numbers.push_back(number);
  return numbers;
}

template <class Request, class Respond>
Bytes Handlers::Handle(std::span<const std::byte> bytes, const Respond& respond) const {
  Target target;
  auto request = DecodeRequest<Request>(bytes, target);
  if (target.identity != info().identity) {
    Fail(ErrorCode::kFailedPrecondition, "the server now holds a different graph (",
         info().identity, ") than the one asked for; connect again");
  }
  const auto found = shards_.find(target.shard);
  if (found == shards_.end()) {
    Fail(ErrorCode::kFailedPrecondition, "the server does not hold shard ", target.shard);
  }
  if (Rows(request) > kMaxRequestRows) {
    Fail(ErrorCode::kResourceExhausted, "a request may ask for ", kMaxRequestRows, " rows, not ",
         Rows(request), "; send it in parts");
  }
  Bytes reply;
  ReadUnchanged(found->second, [&] { reply = respond(request, found->second); });
  return reply;
}

HopsReply Handlers::Hops(const HopsRequest& request) const {
  constexpr Engine::Limits kOnThisThread{.threads = 1, .calls = 1, .grain = 8192};
  if (std::ssize(shards_) != info().shards) {
    Fail(ErrorCode::kFailedPrecondition, "the server does not hold every shard, as Hops needs");
  }
  int64_t budget = kMaxHopsEntries;
  std::vector<std::unique_ptr<Shard>> shards;
  shards.reserve(shards_.size());
  for (const auto& [number, shard] : shards_) {
    shards.push_back(std::make_unique<BudgetedShard>(shard, budget));
  }
  return ExpandHops(
      Engine::Handle(std::make_shared<Engine>(manifest_, std::move(shards), kOnThisThread)),
      request);
}

Bytes Handlers::Answer(Method method, std::span<const std::byte> bytes) const {
  switch (method) {
    case Method::kHandshake:
      return EncodeReply(HandshakeReply{
          manifest_->text, info().identity, ShardNumbers(), {kBaseCapability, kDigestCapability}});
    case Method::kEdges:
      return Handle<EdgeRequest>(bytes, [](EdgeRequest& request, const Shard& shard) {
        request.limit = kMaxReplyEdges;
        return EncodeReply(shard.Edges(request));
      });
    case Method::kFeatures:
      return Handle<FeatureRequest>(bytes, [&](const auto& request, const Shard& shard) {
        return EncodeFeatures(info(), request, shard.Features(request));
      });
    case Method::kList:
      return Handle<ListRequest>(bytes, [](const auto& request, const Shard& shard) {
        return EncodeReply(shard.List(request));
      });
    case Method::kPick:
      return Handle<PickRequest>(bytes, [](const auto& request, const Shard& shard) {
        return EncodeReply(shard.Pick(request));
      });
    case Method::kLookup:
      return Handle<LookupRequest>(bytes, [](const auto& request, const Shard& shard) {
        return EncodeReply(shard.Lookup(request));
      });
    case Method::kHops:
      return Handle<HopsRequest>(bytes, [&](const auto& request, const Shard& /*shard*/) {
        return EncodeReply(Hops(request));
      });
  }
  Fail(ErrorCode::kInternal, "a method has no handler");
}

}  // namespace gannet::internal
