#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/parallel.h"
#include "graph_engine/query/engine.h"
#include "graph_engine/query/feature_writer.h"
#include "graph_engine/query/numbering.h"
#include "graph_engine/shard/request_checks.h"

namespace gannet {
namespace internal {
namespace {

struct FeatureRows {
  Scope scope;
  std::span<const NodeId> nodes;
  std::span<const int64_t> positions;
  std::span<const Time> times;
};

struct NumberedRead {
  int32_t number;
  FeatureWriter::Destination into;
};

// A shard's reply, with a view for each of the rows of `part`.
struct Fetched {
  Part part;
  FeatureReply reply;
  Array<int64_t> order;  // Behind `part`, where rows repeat.
};

// Asks for each distinct row once, and hands its view to every row that repeats it.
class Fetcher {
 public:
  Fetcher(const Engine& engine, const FeatureRows& rows)
      : rows_(rows), repeats_(FindRepeats(engine, rows.nodes, rows.times, rows.positions)) {
    if (!repeats_) return;
    rows_.nodes = nodes_ = repeats_->Take(rows.nodes);
    rows_.positions = positions_ = repeats_->Take(rows.positions);
    rows_.times = times_ = repeats_->Take(rows.times);
    next_.resize(rows.nodes.size());
    Array<int64_t> later(nodes_.size(), -1);
    for (int64_t row = std::ssize(next_); row-- > 0;) {
      next_[row] = std::exchange(later[repeats_->numbers[row]], row);
    }
  }

  std::span<const NodeId> nodes() const { return rows_.nodes; }

  // `part` is a part of nodes().
  Fetched Fetch(const Part& part, const Shard& shard, const Array<int32_t>& features) const {
    Fetched fetched{part,
                    shard.Features({rows_.scope, part.Take(rows_.nodes), part.Take(rows_.positions),
                                    part.Take(rows_.times), features})};
    if (!repeats_) return fetched;
    Array<int64_t> sources;
    for (int64_t i = 0; i < part.size; ++i) {
      for (int64_t row = repeats_->firsts[part.Row(i)]; row >= 0; row = next_[row]) {
        fetched.order.push_back(row);
        sources.push_back(i);
      }
    }
    fetched.part = {part.shard, 0, std::ssize(sources), fetched.order.data()};
    const Part spread{.size = std::ssize(sources), .order = sources.data()};
    for (Array<ValueView>& views : fetched.reply.features) views = spread.Take<ValueView>(views);
    return fetched;
  }

 private:
  FeatureRows rows_;  // The distinct ones.
  std::optional<Repeats> repeats_;
  Array<NodeId> nodes_;
  Array<int64_t> positions_;
  Array<Time> times_;
  Array<int64_t> next_;  // For each row of the request, the next that equals it, or -1.
};

void Read(const Engine& engine, const FeatureRows& rows, const std::vector<NumberedRead>& reads) {
  constexpr int64_t kBytesInAPart = int64_t{1} << 20;
  CheckPerRow("times", rows.times.size(), rows.nodes.size());
  Array<int32_t> numbers;
  std::vector<FeatureWriter> writers;
  int64_t row_bytes = 1;
  for (const NumberedRead& read : reads) {
    const FeatureInfo& feature = FeatureAt(engine.info(), rows.scope, read.number);
    numbers.push_back(read.number);
    writers.emplace_back(feature, read.into, std::ssize(rows.nodes));
    if (feature.kind == FeatureKind::kDense) row_bytes += feature.width * ValueBytes(feature);
  }
  const bool second_pass = std::ranges::any_of(writers, &FeatureWriter::sparse);

  const Fetcher fetcher(engine, rows);
  const Routing routing = engine.RouteNodes(
      fetcher.nodes(), std::clamp<int64_t>(kBytesInAPart / row_bytes, 1, engine.limits().grain));
  std::vector<Fetched> kept(routing.parts().size());
  engine.Run(routing, [&](int64_t index, const Part& part, const Shard& shard) {
    Fetched fetched = fetcher.Fetch(part, shard, numbers);
    for (size_t i = 0; i < writers.size(); ++i) {
      writers[i].Write(fetched.part, fetched.reply.features[i]);
    }
    if (second_pass) kept[index] = std::move(fetched);
  });
  for (size_t i = 0; i < writers.size(); ++i) {
    if (!writers[i].sparse()) continue;
    writers[i].Allocate();
    ParallelFor(std::ssize(kept), engine.limits().threads, [&](int64_t part) {
      const Fetched& fetched = kept[part];
      ReadUnchanged(engine.shard(fetched.part.shard),
                    [&] { writers[i].WriteSparse(fetched.part, fetched.reply.features[i]); });
    });
  }
}

std::vector<NumberedRead> Number(const GraphInfo& info, Scope scope,
                                 const std::vector<FeatureRead>& reads) {
  RequireInRange("the number of features in one read", std::ssize(reads), 0, kMaxFeatures);
  std::vector<NumberedRead> numbered;
  numbered.reserve(reads.size());
  for (const FeatureRead& read : reads) {
    numbered.push_back({FindFeature(info, scope, read.feature), read.into});
  }
  return numbered;
}

template <class T>
Array<T> ReadAttribute(const Engine& engine, std::span<const NodeId> nodes, int32_t number) {
  Array<T> values(nodes.size());
  Read(engine, {Scope::kNode, nodes}, {{number, values}});
  return values;
}

}  // namespace
}  // namespace internal

using internal::Scope;

const FeatureInfo& Graph::NodeFeatureInfo(const FeatureKey& feature) const {
  return info().node_features[FindFeature(info(), Scope::kNode, feature)];
}

const FeatureInfo& Graph::EdgeFeatureInfo(const FeatureKey& feature) const {
  return info().edge_features[FindFeature(info(), Scope::kEdge, feature)];
}

size_t Graph::DenseSize(size_t rows, const FeatureInfo& feature) {
  return internal::DenseElements(static_cast<int64_t>(rows), feature);
}

void Graph::ReadNodeFeatures(std::span<const NodeId> nodes, const std::vector<FeatureRead>& reads,
                             std::span<const Time> times) const {
  internal::Read(*engine_, {Scope::kNode, nodes, {}, times},
                 internal::Number(info(), Scope::kNode, reads));
}

void Graph::ReadEdgeFeatures(std::span<const EdgeId> edges, const std::vector<FeatureRead>& reads,
                             std::span<const Time> times) const {
  Array<NodeId> sources(edges.size());
  Array<int64_t> positions(edges.size());
  std::ranges::transform(edges, sources.begin(), &EdgeId::source);
  std::ranges::transform(edges, positions.begin(), &EdgeId::position);
  internal::Read(*engine_, {Scope::kEdge, sources, positions, times},
                 internal::Number(info(), Scope::kEdge, reads));
}

Array<TypeId> Graph::NodeTypes(std::span<const NodeId> nodes) const {
  return internal::ReadAttribute<TypeId>(*engine_, nodes, internal::kTypeFeature);
}

Array<float> Graph::NodeWeights(std::span<const NodeId> nodes) const {
  return internal::ReadAttribute<float>(*engine_, nodes, internal::kWeightFeature);
}

std::vector<std::string> Graph::Names(std::span<const NodeId> nodes) const {
  std::vector<std::string> names;
  if (info().named) {
    internal::Read(*engine_, {Scope::kNode, nodes}, {{internal::kNameFeature, &names}});
    return names;
  }
  NodeTypes(nodes);  // Throws for an unknown node.
  names.reserve(nodes.size());
  for (const NodeId node : nodes) names.push_back(std::to_string(node));
  return names;
}

}  // namespace gannet
