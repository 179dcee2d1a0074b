#include "training/edges/edge_batches.h"

#include <algorithm>

#include "base/random.h"
#include "ops/transfer.h"
#include "training/edges/neighborhoods.h"

namespace gannet::internal {
namespace {

// An equal number for each type of target, or all its nodes if they are fewer.
Array<NodeId> DrawNegatives(const EdgeSetState& set, int64_t count, const RandomKey& key) {
  const auto each = static_cast<uint64_t>(1 + (count - 1) / std::ssize(set.candidates_by_type));
  Array<NodeId> negatives;
  for (const auto& [type, nodes] : set.candidates_by_type) {
    const Permutation order(Stream(key, Purpose::kNegatives).Fork(type), nodes.size());
    for (uint64_t i = 0; i < std::min<uint64_t>(each, nodes.size()); ++i) {
      negatives.push_back(nodes[order[i]]);
    }
  }
  return Distinct(std::move(negatives));
}

Stream StreamOfLink(const RandomKey& key, int64_t position) {
  return Stream(key, Purpose::kNegatives).Fork(kMaxTypeId + 1).Fork(position);
}

// An undirected link goes one way or the other, by the key.
std::vector<Link> LinksAt(const EdgeSetState& set, const std::vector<Link>& all,
                          std::span<const int64_t> positions, const RandomKey& key) {
  const bool turns = set.lists.symmetric && !set.options.label;
  std::vector<Link> links;
  for (const int64_t position : positions) {
    Link& link = links.emplace_back(all[position]);
    if (turns && StreamOfLink(key, position).Below(0, 2) == 1) std::swap(link.source, link.target);
  }
  return links;
}

// The parts of a batch that any task has.
class BatchMaker {
 public:
  BatchMaker(const EdgeSetState& set, std::span<const Link> links, Array<NodeId> negatives,
             const EdgeView& view)
      : set_(set),
        links_(links),
        negatives_(std::move(negatives)),
        view_(view),
        seeds_(Seeds()),
        around_(set.inputs, seeds_, view) {}

  EdgeBatch Make(const EdgeBatchOptions& options, const RandomKey& key) const {
    EdgeBatch batch = set_.SampleNodes(seeds_, view_, options, key);
    const at::Tensor ends = PlacesIn(seeds_, EndsOf(links_)).view({-1, 2});
    PairTable pairs = Pairs();
    const at::Tensor link_features =
        ToTensor(set_.inputs.EncodeLinks(links_))
            .view({std::ssize(links_), set_.inputs.shape().link_width});

    const Upload upload(options.device);
    batch.sources = upload.Send(ends.select(1, 0).contiguous());
    batch.targets = upload.Send(ends.select(1, 1).contiguous());
    batch.negatives = upload.Send(PlacesIn(seeds_, negatives_));
    batch.pair_places = upload.Send(ToTensor(std::move(pairs.places)));
    batch.pair_features = upload.Send(ToTensor(std::move(pairs.values)).view({-1, kPairFeatures}));
    batch.link_features = upload.Send(link_features);
    upload.Finish();
    return batch;
  }

  // EdgeBatch::no_negative, row by row. A held-out edge is a negative like any other pair, or the
  // model could tell it from one.
  Array<uint8_t> NoNegatives(std::span<const Link> step) const {
    std::vector<NodePair> in_step;
    for (const Link& link : step) {
      in_step.push_back({link.source, link.target});
      if (set_.lists.symmetric) in_step.push_back({link.target, link.source});
    }
    std::ranges::sort(in_step);
    absl::flat_hash_map<NodeId, size_t> columns;
    for (size_t column = 0; column < negatives_.size(); ++column)
      columns[negatives_[column]] = column;

    Array<uint8_t> marks;
    std::map<TypeId, Array<uint8_t>> wrong_types;
    for (const Link& link : links_) {
      const size_t first = marks.size();
      const TypeId type = set_.nodes.TypeOf(link.target);
      if (!wrong_types.contains(type)) wrong_types[type] = OtherTypesThan(type);
      marks.insert(marks.end(), wrong_types[type].begin(), wrong_types[type].end());
      const auto mark = [&](NodeId node) {
        if (const auto found = columns.find(node); found != columns.end())
          marks[first + found->second] = 1;
      };
      mark(link.source);
      for (const NodePair& pair :
           std::ranges::equal_range(in_step, link.source, {}, &NodePair::source)) {
        mark(pair.target);
      }
      if (set_.lists.timed) continue;  // Then an edge may come again.
      for (const Neighborhoods::Neighbor& neighbor : around_.Of(link.source)) mark(neighbor.node);
    }
    return marks;
  }

 private:
  Array<NodeId> Seeds() const {
    Array<NodeId> seeds = EndsOf(links_);
    seeds.insert(seeds.end(), negatives_.begin(), negatives_.end());
    return Distinct(std::move(seeds));
  }

  PairTable Pairs() const {
    PairTable table;
    CandidateIndex index(around_, negatives_);
    int64_t place = 0;
    for (const Link& link : links_) {
      AddPair(around_, link, place, table);
      if (!negatives_.empty()) index.AddPairs(around_.Of(link.source), place + 1, table);
      place += 1 + std::ssize(negatives_);
    }
    return table;
  }

  Array<uint8_t> OtherTypesThan(TypeId type) const {
    Array<uint8_t> marks;
    for (const NodeId node : negatives_) marks.push_back(set_.nodes.TypeOf(node) == type ? 0 : 1);
    return marks;
  }

  const EdgeSetState& set_;
  std::span<const Link> links_;
  Array<NodeId> negatives_;
  const EdgeView& view_;
  Array<NodeId> seeds_;
  Neighborhoods around_;
};

// For each link, the column of a random one of its negatives, if a few draws find one.
Array<int64_t> PairedColumns(const Array<uint8_t>& no_negative, std::span<const int64_t> positions,
                             size_t negatives, const RandomKey& key) {
  constexpr uint64_t kMostDraws = 64;
  Array<int64_t> columns;
  for (size_t row = 0; row < positions.size(); ++row) {
    const Stream stream = StreamOfLink(key, positions[row]);
    uint64_t column = 0;
    for (uint64_t draw = 1; draw <= kMostDraws; ++draw) {
      column = stream.Below(draw, negatives);
      if (no_negative[row * negatives + column] == 0) break;
    }
    columns.push_back(static_cast<int64_t>(1 + column));
  }
  return columns;
}

}  // namespace

EdgeBatch BatchOfPairs(const EdgeSetState& set, std::span<const Link> pairs, const EdgeView& view,
                       const EdgeBatchOptions& options, const RandomKey& key) {
  return BatchMaker(set, pairs, {}, view).Make(options, key);
}

at::Tensor LabelsOf(const EdgeSetState& set, std::span<const Link> links) {
  Array<double> labels;
  for (const Link& link : links) labels.push_back(link.label);
  const bool classes = set.options.label && !set.options.label->classes.empty();
  return ToTensor(std::move(labels)).to(classes ? at::kLong : at::kDouble);
}

Examples<EdgeBatch> LinkExamples(const EdgeSet& edges, const std::string& split,
                                 const EdgeBatchOptions& options) {
  const auto query = [=](std::span<const int64_t> positions, std::span<const int64_t> whole,
                         const RandomKey& key) {
    const EdgeSetState& set = EdgeSetState::Of(edges);
    const std::vector<Link> links = LinksAt(set, edges.links(split), positions, key);
    const std::vector<Link> step = LinksAt(set, edges.links(split), whole, key);
    const EdgeView view(step);
    if (set.options.label) {
      EdgeBatch batch = BatchOfPairs(set, links, view, options, key);
      batch.labels = LabelsOf(set, links);
      return batch;
    }
    // Every step of an evaluation has one key, and should still have negatives of its own.
    const RandomKey draws{key.seed, key.step, static_cast<uint32_t>(whole[0])};
    const Array<NodeId> negatives = DrawNegatives(set, options.negatives, draws);
    const BatchMaker maker(set, links, negatives, view);
    EdgeBatch batch = maker.Make(options, key);
    Array<uint8_t> marks = maker.NoNegatives(step);
    batch.labels = ToTensor(PairedColumns(marks, positions, negatives.size(), key));
    batch.no_negative = Uploaded(
        options.device,
        ToTensor(std::move(marks), at::kBool).view({std::ssize(links), std::ssize(negatives)}));
    return batch;
  };
  const EdgeSetState& set = EdgeSetState::Of(edges);
  return {.count = std::ssize(edges.links(split)),
          .graph = set.graph,
          .step_query = query,
          .consecutive = set.lists.timed};
}

}  // namespace gannet::internal
