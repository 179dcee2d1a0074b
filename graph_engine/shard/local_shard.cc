#include "graph_engine/shard/local_shard.h"

#include <string_view>
#include <utility>

#include "base/fail.h"
#include "graph_engine/shard/cancellation.h"
#include "graph_engine/shard/edge_reader.h"
#include "graph_engine/shard/node_digest.h"
#include "graph_engine/shard/request_checks.h"
#include "graph_engine/weighted_choice.h"

namespace gannet::internal {

LocalShard::LocalShard(const std::filesystem::path& folder,
                       std::shared_ptr<const Manifest> manifest, int shard)
    : manifest_(std::move(manifest)),
      shard_(shard),
      file_(folder / ShardFileName(shard), manifest_->shards[shard].digest),
      nodes_(file_, *manifest_, shard),
      edges_(file_) {
  const GraphInfo& info = manifest_->info;
  for (const Scope scope : {Scope::kNode, Scope::kEdge}) {
    for (int number = kWeightFeature; number < std::ssize(FeaturesOf(info, scope)); ++number) {
      if (number == kNameFeature && (!info.named || scope != Scope::kNode)) continue;
      features_.try_emplace({scope, number}, file_, scope, number, FeatureAt(info, scope, number));
    }
    uint64_t begin = 0;
    for (const TypeTally& tally : manifest_->shards[shard].Tallies(scope)) {
      draw_ranges_[{scope, tally.type}] = {begin, begin + tally.count};
      begin += tally.count;
    }
  }
}

EdgeReply LocalShard::Edges(const EdgeRequest& request) const {
  return ReadEdges(edges_, manifest_->partitioner, request, nodes_.Rows(request.nodes));
}

const FeatureColumn& LocalShard::Feature(Scope scope, int number) const {
  FeatureAt(manifest_->info, scope, number);  // Throws for one that is not in `features_`.
  return features_.at({scope, number});
}

Array<uint64_t> LocalShard::Items(const FeatureRequest& request) const {
  Array<uint64_t> items = nodes_.Rows(request.nodes);
  if (request.scope == Scope::kNode) return items;
  Require(request.positions.size() == items.size(), "each edge needs a position");
  for (size_t i = 0; i < items.size(); ++i) {
    const EdgeRange row = edges_.Row(items[i]);
    if (static_cast<uint64_t>(request.positions[i]) >= row.size()) {
      Fail(ErrorCode::kNotFound, "node ", request.nodes[i], " has ", row.size(),
           " edges, and none at position ", request.positions[i]);
    }
    items[i] = row.begin + request.positions[i];
  }
  return items;
}

FeatureReply LocalShard::Features(const FeatureRequest& request) const {
  CheckPerRow("times", request.times.size(), request.nodes.size());
  const Array<uint64_t> items = Items(request);
  FeatureReply reply;
  for (const int number : request.features) {
    if (number == kDigestFeature && request.scope == Scope::kNode) {
      AddDigests(*this, items, reply);
      continue;
    }
    const FeatureColumn& column = Feature(request.scope, number);
    Array<ValueView>& views = reply.features.emplace_back(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      CancellationScope::Check();
      views[i] =
          request.times.empty() ? column.Read(items[i]) : column.Read(items[i], request.times[i]);
    }
  }
  return reply;
}

ListReply LocalShard::List(const ListRequest& request) const {
  RequireInRange("a listing", request.listing, 0, std::ssize(manifest_->info.splits));
  const Partitioner& partitioner = manifest_->partitioner;
  // Ids without gaps are striped over the shards just as the listing of all nodes is.
  const bool computed = request.listing == 0 && partitioner.kind == Partitioner::Kind::kModulo;
  const IndexColumn column(file_, {SectionKind::kListing, static_cast<uint32_t>(request.listing)});
  const auto size = static_cast<int64_t>(computed ? nodes_.size() : column.size());
  ListReply reply;
  reply.nodes.reserve(request.entries.size());
  for (const int64_t entry : request.entries) {
    RequireInRange("an entry of the listing", entry, 0, size - 1);
    reply.nodes.push_back(computed ? nodes_.Id(entry) : partitioner.Id(column[entry]));
  }
  return reply;
}

Array<uint64_t> LocalShard::PickItems(const PickRequest& request) const {
  const bool weighted = !request.masses.empty();
  Require((weighted ? request.masses.size() : request.ranks.size()) == request.types.size(),
          "each pick needs a type and a rank or a mass");
  const IndexColumn order(file_, ScopedSection(SectionKind::kDrawOrder, request.scope));
  const Column<double> sums(file_, ScopedSection(SectionKind::kDrawCumulative, request.scope));
  Array<uint64_t> items(request.types.size());
  for (size_t i = 0; i < items.size(); ++i) {
    const auto found = draw_ranges_.find({request.scope, request.types[i]});
    Require(found != draw_ranges_.end(), "shard ", shard_, " has no ", kScopeNames[request.scope],
            " of type ", request.types[i]);
    const EdgeRange range = found->second;
    uint64_t index = range.begin;
    if (weighted) {
      const double mass = request.masses[i];
      Require(mass >= 0, "a mass is negative or NaN");
      index = sums.present() ? IndexAtMass(sums, range.begin, range.end, mass)
                             : index + static_cast<uint64_t>(
                                           std::min(mass, static_cast<double>(range.size() - 1)));
    } else {
      RequireInRange("a rank", request.ranks[i], 0, static_cast<int64_t>(range.size()) - 1);
      index += request.ranks[i];
    }
    items[i] = order.Or(index, index);
  }
  return items;
}

PickReply LocalShard::Pick(const PickRequest& request) const {
  PickReply reply;
  for (const uint64_t item : PickItems(request)) {
    if (request.scope == Scope::kNode) {
      reply.nodes.push_back(nodes_.Id(item));
      continue;
    }
    const uint64_t row =
        PartitionPoint(0, nodes_.size(), [&](uint64_t i) { return edges_.offsets[i + 1] <= item; });
    reply.nodes.push_back(nodes_.Id(row));
    reply.positions.push_back(static_cast<int64_t>(item - edges_.offsets[row]));
    reply.targets.push_back(manifest_->partitioner.Id(edges_.targets[item]));
  }
  return reply;
}

// Ids are ranks of names and rows ascend by id, so a shard's names are sorted.
LookupReply LocalShard::Lookup(const LookupRequest& request) const {
  const FeatureColumn& names = Feature(Scope::kNode, kNameFeature);
  const auto name_at = [&](uint64_t row) { return names.Read(row).Text(); };
  std::string_view rest(request.names.data(), request.names.size());
  LookupReply reply;
  for (const int64_t length : request.lengths) {
    RequireInRange("the length of a name", length, 0, std::ssize(rest));
    const std::string_view name = rest.substr(0, length);
    rest.remove_prefix(length);
    const uint64_t row =
        PartitionPoint(0, nodes_.size(), [&](uint64_t i) { return name_at(i) < name; });
    reply.nodes.push_back(row < nodes_.size() && name_at(row) == name ? nodes_.Id(row) : -1);
  }
  return reply;
}

}  // namespace gannet::internal
