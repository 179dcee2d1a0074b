#include "graph_engine/build/shard_writer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "base/quoted.h"
#include "graph_engine/build/feature_sections.h"

namespace gannet::internal {
namespace {

// Whether some node, or some edge, of the whole graph has a type or a weight.
struct Usage {
  bool typed = false;
  bool weighted = false;
};

class ShardWriter {
 public:
  ShardWriter(Scratch& scratch, const GraphParts& parts, const std::filesystem::path& folder,
              int shard)
      : scratch_(scratch),
        parts_(parts),
        nodes_(parts.nodes),
        shard_(shard),
        first_(nodes_.FirstPlace(shard)),
        rows_(nodes_.FirstPlace(shard + 1) - first_),
        file_(folder / ShardFileName(shard)) {}

  ShardEntry Write(Usage node_usage) {
    if (nodes_.partitioner().kind == Partitioner::Kind::kHash) WriteNodeIndex();
    WriteListings();
    WriteRows();
    const EdgeCounts& counts = parts_.edges.counts;
    ShardEntry entry;
    entry.tallies[0] = WriteAttributes(Scope::kNode, node_usage, rows_, [&](const auto& visit) {
      for (Rank row = 0; row < rows_; ++row) {
        visit(parts_.node_type(RankOf(row)), parts_.node_weight(RankOf(row)));
      }
    });
    entry.tallies[1] = WriteAttributes(
        Scope::kEdge, {counts.typed, counts.weighted}, edges_, [&](const auto& visit) {
          ForEachEdge([&](const Edge& edge) { visit(edge.type, edge.weight); });
        });
    WriteFeatures();
    entry.digest = file_.Finish();
    return entry;
  }

 private:
  Rank RankOf(uint64_t row) const { return nodes_.RankAt(static_cast<Rank>(first_ + row)); }

  template <class Visitor>
  void ForEachEdge(const Visitor& visit) const {
    for (Rank row = 0; row < rows_; ++row) {
      const EdgeSpan span = parts_.edges.rows[first_ + row];
      for (uint64_t i = span.begin; i < span.end; ++i) visit(parts_.edges.edges[i]);
    }
  }

  // The values lie in the order of the input, so each is fetched some edges before its turn.
  template <class Visitor>
  void ForEachEdgeWithValues(EdgeSpan items, const Visitor& visit) const {
    std::array<Edge, kPrefetchDistance> waiting;
    uint64_t item = 0;
    uint64_t taken = 0;
    ForEachEdge([&](const Edge& edge) {
      const uint64_t at = item++;
      if (at < items.begin || at >= items.end) return;
      parts_.edge_log.PrefetchValues(edge.values);
      Edge& slot = waiting[taken % waiting.size()];
      if (taken++ >= waiting.size()) visit(slot);
      slot = edge;
    });
    for (uint64_t i = taken - std::min<uint64_t>(taken, waiting.size()); i < taken; ++i) {
      visit(waiting[i % waiting.size()]);
    }
  }

  template <class Ranks>
  void WriteIds(SectionId section, uint64_t count, const Ranks& rank) {
    file_.WriteIndices(section, count, nodes_.partitioner().last_code,
                       [&](uint64_t i) { return nodes_.Code(static_cast<Rank>(rank(i))); });
  }

  void WriteNodeIndex() {
    WriteIds({SectionKind::kNodeIds}, rows_, [&](uint64_t row) { return RankOf(row); });
    const Table<Rank> slots(scratch_, std::bit_ceil(2 * uint64_t{rows_} + 1));
    for (Rank row = 0; row < rows_; ++row) {
      uint64_t slot = Partitioner::FirstSlot(nodes_.Code(RankOf(row)), slots.size());
      while (slots[slot] != 0) slot = (slot + 1) & (slots.size() - 1);
      slots[slot] = row + 1;
    }
    file_.WriteIndices({SectionKind::kNodeSlots}, slots.size(), rows_,
                       [&](uint64_t slot) { return slots[slot]; });
  }

  void WriteListings() {
    const uint64_t shards = nodes_.partitioner().shards;
    uint32_t number = 0;
    const auto write = [&](uint64_t size, const auto& rank) {
      WriteIds({SectionKind::kListing, number}, StripeSize(size, shard_, shards),
               [&](uint64_t i) { return rank(i * shards + shard_); });
    };
    if (nodes_.partitioner().kind == Partitioner::Kind::kHash) {
      write(nodes_.size(), [](uint64_t rank) { return rank; });
    }
    for (const auto& split : parts_.splits) {
      ++number;
      const std::span<const Rank> ranks = split.second.View<Rank>();
      write(ranks.size(), [&](uint64_t position) { return ranks[position]; });
    }
  }

  template <class T, class Value>
  void WriteForEdges(SectionKind kind, const Value& value) {
    file_.Begin({kind}, sizeof(T));
    ForEachEdge([&](const Edge& edge) { file_.Put(static_cast<T>(value(edge))); });
  }

  void WriteRows() {
    const auto degree = [&](uint64_t row) { return parts_.edges.rows[first_ + row].size(); };
    for (Rank row = 0; row < rows_; ++row) edges_ += degree(row);
    uint64_t offset = 0;
    file_.WriteIndices({SectionKind::kRowOffsets}, uint64_t{rows_} + 1, edges_,
                       [&](uint64_t row) { return offset += row > 0 ? degree(row - 1) : 0; });
    const auto code = [&](const Edge& edge) { return nodes_.Code(edge.target); };
    if (FileWriter::IsNarrow(nodes_.partitioner().last_code)) {
      WriteForEdges<uint32_t>(SectionKind::kTargets, code);
    } else {
      WriteForEdges<uint64_t>(SectionKind::kTargets, code);
    }
    const EdgeCounts& counts = parts_.edges.counts;
    if (counts.created) WriteForEdges<Time>(SectionKind::kCreated, std::mem_fn(&Edge::created));
    if (counts.removed) WriteForEdges<Time>(SectionKind::kRemoved, std::mem_fn(&Edge::removed));
    if (!counts.weighted) return;
    // Each type starts again from 0, so that a heavy type does not round a light one away.
    double sum = 0;
    Edge last;
    WriteForEdges<double>(SectionKind::kRowCumulative, [&](const Edge& edge) {
      if (edge.place != last.place || edge.type != last.type) sum = 0;
      last = edge;
      return sum += edge.weight;
    });
  }

  // `for_each` visits the type and weight of each of the `count` items. Beside those, this writes
  // what a draw from the whole graph needs: the items grouped by type, and their running weight.
  template <class ForEach>
  std::vector<TypeTally> WriteAttributes(Scope scope, Usage usage, uint64_t count,
                                         const ForEach& for_each) {
    std::vector<uint64_t> next{count};  // By type: first its count, then its next draw position.
    if (usage.typed) {
      next[0] = 0;
      file_.Begin(ScopedSection(SectionKind::kTypes, scope), sizeof(uint16_t));
      for_each([&](TypeId type, float) {
        file_.Put(static_cast<uint16_t>(type));
        if (type >= std::ssize(next)) next.resize(type + 1);
        ++next[type];
      });
    }
    std::vector<TypeTally> tallies;
    uint64_t position = 0;
    for (TypeId type = 0; type < std::ssize(next); ++type) {
      const auto items = static_cast<int64_t>(std::exchange(next[type], position));
      if (items > 0) tallies.push_back({type, items, static_cast<double>(items)});
      position += items;
    }
    if (!usage.typed && !usage.weighted) return tallies;

    const Table<uint64_t> order(scratch_, usage.typed ? count : 0);
    const Table<float> weights(scratch_, usage.weighted ? count : 0);
    if (usage.weighted) file_.Begin(ScopedSection(SectionKind::kWeights, scope), sizeof(float));
    uint64_t item = 0;
    for_each([&](TypeId type, float weight) {
      const uint64_t at = next[type]++;
      if (usage.typed) order[at] = item++;
      if (usage.weighted) file_.Put(weights[at] = weight);
    });
    if (usage.typed) {
      file_.WriteIndices(ScopedSection(SectionKind::kDrawOrder, scope), count, count,
                         [&](uint64_t i) { return order[i]; });
    }
    if (!usage.weighted) return tallies;
    file_.Begin(ScopedSection(SectionKind::kDrawCumulative, scope), sizeof(double));
    item = 0;
    for (TypeTally& tally : tallies) {
      tally.weight = 0;
      for (int64_t i = 0; i < tally.count; ++i) file_.Put(tally.weight += weights[item++]);
    }
    return tallies;
  }

  // From the first to the last of this shard's nodes or edges that may have the feature.
  EdgeSpan ItemsWith(const FeatureInfo& feature, Scope scope) const {
    if (feature.types.empty()) return {0, scope == Scope::kNode ? rows_ : edges_};
    EdgeSpan range{0, 0};
    uint64_t item = 0;
    const auto see = [&](TypeId type) {
      ++item;
      if (!IsForType(feature, type)) return;
      if (range.end == 0) range.begin = item - 1;
      range.end = item;
    };
    if (scope == Scope::kNode) {
      for (Rank row = 0; row < rows_; ++row) see(parts_.node_type(RankOf(row)));
    } else {
      ForEachEdge([&](const Edge& edge) { see(edge.type); });
    }
    return range;
  }

  void WriteFeature(const FeatureSource& source, Scope scope, int number) {
    const EdgeSpan items = ItemsWith(source.info, scope);
    if (!source.info.types.empty()) {
      file_.WriteIndices(FeatureSection(SectionKind::kFeatureItems, scope, number), 2, items.end,
                         [&](uint64_t i) { return i == 0 ? items.begin : items.end; });
    }
    FeatureSections sections(scratch_, file_, source, scope, number);
    Rank rank = 0;
    try {
      if (scope == Scope::kNode) {
        for (uint64_t row = items.begin; row < items.end; ++row) sections.Add(rank = RankOf(row));
      } else {
        ForEachEdgeWithValues(items, [&](const Edge& edge) {
          rank = nodes_.RankAt(edge.place);
          sections.Add(edge.values);
        });
      }
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kInvalidArgument) throw;
      Fail(error.code(), scope == Scope::kNode ? "node " : "an edge from ", nodes_.Describe(rank),
           ": feature ", Quoted(source.info.name), ": ", error.what());
    }
    sections.Finish();
  }

  void WriteFeatures() {
    for (int i = 0; i < std::ssize(parts_.node_features); ++i) {
      WriteFeature(parts_.node_features[i], Scope::kNode, i);
    }
    for (int i = 0; i < std::ssize(parts_.edge_features); ++i) {
      WriteFeature(parts_.edge_features[i], Scope::kEdge, i);
    }
    if (!nodes_.named()) return;
    const auto name = [&](uint64_t rank, ValueVisitor visit) {
      visit(FeatureValue::String(0, nodes_.Name(static_cast<Rank>(rank))));
    };
    WriteFeature({NameFeature(), name}, Scope::kNode, kNameFeature);
  }

  Scratch& scratch_;
  const GraphParts& parts_;
  const NodeOrder& nodes_;
  uint64_t shard_;
  Rank first_;
  Rank rows_;
  uint64_t edges_ = 0;
  FileWriter file_;
};

}  // namespace

std::vector<ShardEntry> WriteShards(Scratch& scratch, const GraphParts& parts,
                                    const std::filesystem::path& folder) {
  Usage node_usage;
  for (Rank rank = 0; rank < parts.nodes.size(); ++rank) {
    node_usage.typed |= parts.node_type(rank) != 0;
    node_usage.weighted |= parts.node_weight(rank) != 1;
  }
  std::vector<ShardEntry> entries(parts.nodes.partitioner().shards);
  ParallelFor(std::ssize(entries), scratch.threads(), [&](int64_t shard) {
    entries[shard] = ShardWriter(scratch, parts, folder, static_cast<int>(shard)).Write(node_usage);
  });
  return entries;
}

}  // namespace gannet::internal
