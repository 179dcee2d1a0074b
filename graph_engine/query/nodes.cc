// Graph's description, listings and names.

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/fail.h"
#include "base/quoted.h"
#include "gannet/graph.h"
#include "graph_engine/query/engine.h"

namespace gannet {
namespace {

using internal::Fail;
using internal::Part;
using internal::Shard;

// Where all nodes are of one named type their names leave it out, but a user need not.
std::string_view WithoutOnlyType(const GraphInfo& info, std::string_view name) {
  if (info.node_type_names.size() != 1) return name;
  const std::string& type = info.node_type_names[0];
  if (!name.starts_with(type) || !name.substr(type.size()).starts_with(':')) return name;
  return name.substr(type.size() + 1);
}

NodeId ParseId(const GraphInfo& info, const std::string& name) {
  if (const std::optional<NodeId> id = internal::IdSpeltBy(WithoutOnlyType(info, name))) return *id;
  Fail(ErrorCode::kNotFound, "node \"", name, "\" is not in the graph, whose ids are integers");
}

// Any shard may hold a name, so all are asked. A name that none holds gets -1.
void LookUp(const internal::Engine& engine, std::span<const std::string> names,
            std::span<NodeId> ids) {
  internal::LookupRequest request;
  for (const std::string& name : names) {
    request.lengths.push_back(std::ssize(name));
    request.names.insert(request.names.end(), name.begin(), name.end());
  }
  std::vector<internal::LookupReply> replies(engine.info().shards);
  const internal::Routing each(std::ssize(replies), engine.info().shards, 1,
                               [](int64_t shard) { return static_cast<int>(shard); });
  engine.Run(each, [&](int64_t index, const Part&, const Shard& shard) {
    replies[index] = shard.Lookup(request);
  });
  for (size_t i = 0; i < names.size(); ++i) {
    ids[i] = -1;
    for (const internal::LookupReply& reply : replies) ids[i] = std::max(ids[i], reply.nodes[i]);
  }
}

// A stored name outranks TYPE:NAME, so that reading is tried second.
void LookUpWithoutType(const internal::Engine& engine, std::span<const std::string> names,
                       std::span<NodeId> ids) {
  std::vector<size_t> rows;
  std::vector<std::string> shorter;
  for (size_t row = 0; row < names.size(); ++row) {
    if (ids[row] >= 0) continue;
    const std::string_view name = WithoutOnlyType(engine.info(), names[row]);
    if (name.size() == names[row].size()) continue;
    rows.push_back(row);
    shorter.emplace_back(name);
  }
  if (rows.empty()) return;
  Array<NodeId> found(rows.size());
  LookUp(engine, shorter, found);
  for (size_t i = 0; i < rows.size(); ++i) ids[rows[i]] = found[i];
}

void RequireFound(const GraphInfo& info, std::span<const std::string> names,
                  std::span<const NodeId> ids) {
  const auto lacking = std::ranges::find(ids, -1);
  if (lacking == ids.end()) return;
  const std::string& name = names[lacking - ids.begin()];
  const bool typed = info.node_type_names.size() > 1 && !info.edge_type_ends.empty();
  Fail(ErrorCode::kNotFound, "node \"", name, "\" is not in the graph",
       typed && name.find(':') == std::string::npos
           ? "; name it with its type, as in " +
                 internal::Quoted(info.node_type_names[0] + ':' + name)
           : "");
}

}  // namespace

Graph::Graph(std::shared_ptr<const internal::Engine> engine) : engine_(std::move(engine)) {}

const GraphInfo& Graph::info() const { return engine_->info(); }

const std::string& Graph::Fingerprint() const { return engine_->content().fingerprint; }

CacheStats Graph::cache_stats() const {
  return engine_->remote() != nullptr ? engine_->remote()->cache_stats() : CacheStats();
}

Array<NodeId> Graph::Nodes(std::string_view split) const {
  Array<int64_t> positions(internal::FindListing(info(), split).size);
  std::iota(positions.begin(), positions.end(), 0);
  return NodesAt(split, positions);
}

Array<NodeId> Graph::NodesAt(std::string_view split, std::span<const int64_t> positions) const {
  const internal::Listing listing = internal::FindListing(info(), split);
  for (const int64_t position : positions) {
    internal::Require(position >= 0 && position < listing.size, "split \"", split, "\" has ",
                      listing.size, " nodes, and none at position ", position);
  }
  Array<NodeId> nodes(positions.size());
  if (const Array<NodeId>* own = engine_->OwnSplit(split)) {
    for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = (*own)[positions[i]];
    return nodes;
  }
  const int shards = info().shards;
  const internal::Routing routing(
      std::ssize(positions), shards, engine_->limits().grain,
      [&](int64_t row) { return static_cast<int>(positions[row] % shards); });
  engine_->Run(routing, [&](int64_t, const Part& part, const Shard& shard) {
    internal::ListRequest request{listing.number, part.Take(positions)};
    for (int64_t& entry : request.entries) entry /= shards;
    part.Put(shard.List(request).nodes, nodes);
  });
  return nodes;
}

Array<NodeId> Graph::Ids(std::span<const std::string> names) const {
  constexpr size_t kNamesInACall = 1024;
  Array<NodeId> ids(names.size());
  if (!info().named) {
    std::ranges::transform(names, ids.begin(),
                           [&](const std::string& name) { return ParseId(info(), name); });
    NodeTypes(ids);  // Throws for an unknown node.
    return ids;
  }
  for (size_t first = 0; first < names.size(); first += kNamesInACall) {
    const size_t count = std::min(kNamesInACall, names.size() - first);
    const std::span<const std::string> some_names = names.subspan(first, count);
    const std::span<NodeId> some_ids = std::span(ids).subspan(first, count);
    LookUp(*engine_, some_names, some_ids);
    LookUpWithoutType(*engine_, some_names, some_ids);
    RequireFound(info(), some_names, some_ids);
  }
  return ids;
}

}  // namespace gannet
