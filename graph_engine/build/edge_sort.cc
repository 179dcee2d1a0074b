#include "graph_engine/build/edge_sort.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>
#include <tuple>

#include "base/bisect.h"
#include "base/fail.h"
#include "base/parallel.h"
#include "graph_engine/schema.h"

namespace gannet::internal {
namespace {

constexpr int64_t kPartsForAThread = 8;

// Gives the edges of some runs in order, from a heap of each run's next edge.
class RunMerger {
 public:
  RunMerger(const EdgeSort& sort, const EdgeRuns& runs, Rank first_place, Rank end_place)
      : sort_(sort), edges_(runs.edges) {
    for (const EdgeSpan run : runs.runs) {
      const auto find = [&](Rank place) {
        return PartitionPoint(run.begin, run.end,
                              [&](uint64_t i) { return edges_[i].place < place; });
      };
      const EdgeSpan rest{find(first_place), find(end_place)};
      edges_before_ += rest.begin - run.begin;
      if (rest.size() > 0) heap_.push_back({edges_[rest.begin].key(), rest});
    }
    std::ranges::sort(heap_, [&](const Head& a, const Head& b) { return Before(a, b); });
  }

  uint64_t edges_before() const { return edges_before_; }
  bool empty() const { return heap_.empty(); }

  Edge::Key next_key() const { return heap_[0].key; }
  Edge Next() const { return edges_[heap_[0].rest.begin]; }

  Edge Pop() {
    Head head = heap_[0];
    const Edge edge = edges_[head.rest.begin++];
    if (head.rest.size() > 0) {
      head.key = edges_[head.rest.begin].key();
    } else {
      head = heap_.back();
      heap_.pop_back();
      if (heap_.empty()) return edge;
    }
    size_t hole = 0;
    for (size_t child = 1; child < heap_.size(); child = 2 * hole + 1) {
      child += child + 1 < heap_.size() && Before(heap_[child + 1], heap_[child]);
      if (!Before(heap_[child], head)) break;
      heap_[hole] = heap_[child];
      hole = child;
    }
    heap_[hole] = head;
    return edge;
  }

 private:
  struct Head {
    Edge::Key key;
    EdgeSpan rest;
  };

  bool Before(const Head& a, const Head& b) const {
    if (a.key != b.key) return a.key < b.key;
    const std::weak_ordering order = sort_.BreakTie(edges_[a.rest.begin], edges_[b.rest.begin]);
    return std::is_eq(order) ? a.rest.begin < b.rest.begin : std::is_lt(order);
  }

  const EdgeSort& sort_;
  const EdgeArray& edges_;
  std::vector<Head> heap_;
  uint64_t edges_before_ = 0;
};

// Takes sorted edges, merges repeats if the rules say so, and writes and counts the rest.
class RowWriter {
 public:
  RowWriter(const EdgeSort& sort, EdgeOutput output, const Table<EdgeSpan>& rows)
      : sort_(sort), output_(std::move(output)), rows_(rows), sum_(sort.values) {}

  void Add(const Edge& edge) {
    const bool same_key = copies_ > 0 && edge.key() == held_.key();
    const bool repeat = same_key && edge.created == held_.created && edge.removed == held_.removed;
    counts_.repeats += repeat;
    if (repeat && sort_.merging()) return Absorb(edge);
    if (!same_key) {
      counts_.asymmetry += AsymmetryOf(sort_.nodes.RankAt(edge.place), edge.target, edge.type);
    }
    if (copies_ > 0) WriteHeld();
    held_ = edge;
    weight_sum_ = edge.weight;
    copies_ = 1;
  }

  EdgeCounts Finish() {
    if (copies_ > 0) WriteHeld();
    output_.Flush();
    return counts_;
  }

 private:
  void Absorb(const Edge& edge) {
    if (sort_.rules.merge == Merge::kSum) {
      weight_sum_ += edge.weight;
      Explained([&] {
        if (copies_++ == 1) sum_.Add(held_.values);
        sum_.Add(edge.values);
      });
    } else if (sort_.rules.merge == Merge::kNone) {
      Explained([&] {
        Require(edge.weight == held_.weight &&
                    std::is_eq(sort_.values.Compare(edge.values, held_.values)),
                "their weights or features differ; choose --merge first or --merge sum (in C++, "
                "`merge`)");
      });
    }
  }

  void WriteHeld() {
    if (copies_ > 1) {
      Explained([&] {
        held_.weight = static_cast<float>(weight_sum_);
        Require(std::isfinite(held_.weight), "the sum of their weights is too large");
        held_.values = sum_.Finish();
      });
    }
    EdgeSpan& row = rows_[held_.place];
    if (row.end == 0) row.begin = output_.position();
    output_.Put(held_);
    row.end = output_.position();
    ++counts_.stored;
    counts_.self_loops += sort_.nodes.RankAt(held_.place) == held_.target;
    counts_.typed |= held_.type != 0;
    counts_.weighted |= held_.weight != 1;
    counts_.created |= held_.created != kAlways;
    counts_.removed |= held_.removed != kNever;
  }

  // Adds to an error the first two rows of the log that became the held edge.
  template <class Action>
  void Explained(const Action& action) const {
    try {
      action();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kInvalidArgument) throw;
      const RowLog& log = sort_.log;
      const Table<int64_t>& key_of = sort_.nodes.index().keys();
      std::pair ends(key_of[sort_.nodes.RankAt(held_.place)], key_of[held_.target]);
      if (sort_.rules.reverse) std::swap(ends.first, ends.second);
      std::vector<std::string> found;
      for (uint64_t row = 0; row < log.size() && found.size() < 2; ++row) {
        const int64_t a = log.keys()[2 * row];
        const int64_t b = log.keys()[2 * row + 1];
        if ((ends == std::pair(a, b) || (sort_.rules.undirected && ends == std::pair(b, a))) &&
            log.Type(row) == held_.type && log.created[row] == held_.created) {
          found.push_back(sort_.Describe(row));
        }
      }
      Fail(error.code(), Join(found, ", and "), " become one edge, but ", error.what());
    }
  }

  const EdgeSort& sort_;
  EdgeOutput output_;
  const Table<EdgeSpan>& rows_;
  EdgeCounts counts_;
  Edge held_;
  uint64_t copies_ = 0;  // More than one only while summing.
  double weight_sum_ = 0;
  EdgeValues::Sum sum_;
};

// Writes the earlier edges of some places, and among them those of the runs that come before.
void MergeEarlier(const EdgeSort& sort, const EarlierEdges& earlier, EdgeSpan places,
                  RunMerger& merger, RowWriter& writer) {
  const auto before = [&](const Edge& a, const Edge& b) {
    return a.key() != b.key() ? a.key() < b.key() : std::is_lt(sort.BreakTie(a, b));
  };
  std::vector<Edge> row;
  for (auto place = static_cast<Rank>(places.begin); place < places.end; ++place) {
    row.clear();
    earlier.read(sort.nodes.RankAt(place), row);
    if (earlier.reordered) std::ranges::stable_sort(row, before);
    for (Edge& edge : row) {
      edge.place = place;
      while (!merger.empty() && merger.next_key() <= edge.key() && before(merger.Next(), edge)) {
        writer.Add(merger.Pop());
      }
      writer.Add(edge);
    }
  }
}

// The room that the earlier edges take before each part of `grain` places, and then in all.
std::vector<uint64_t> EarlierRoom(const EdgeSort& sort, int64_t grain) {
  std::vector<uint64_t> room{0};
  for (Rank place = 0; place < sort.nodes.size(); ++place) {
    if (place % grain == 0) room.push_back(room.back());
    if (sort.earlier != nullptr) room.back() += sort.earlier->most(sort.nodes.RankAt(place));
  }
  return room;
}

}  // namespace

EdgeCounts& EdgeCounts::operator+=(const EdgeCounts& other) {
  stored += other.stored;
  repeats += other.repeats;
  self_loops += other.self_loops;
  dropped_self_loops += other.dropped_self_loops;
  dropped_for_nodes += other.dropped_for_nodes;
  asymmetry += other.asymmetry;
  typed |= other.typed;
  weighted |= other.weighted;
  created |= other.created;
  removed |= other.removed;
  return *this;
}

std::weak_ordering EdgeSort::BreakTie(const Edge& a, const Edge& b) const {
  const auto order = std::tie(a.created, a.removed) <=> std::tie(b.created, b.removed);
  if (std::is_neq(order) || merging()) return order;
  return a.weight != b.weight ? std::weak_order(a.weight, b.weight)
                              : values.Compare(a.values, b.values);
}

std::string EdgeSort::Describe(uint64_t row) const {
  return Text(log.Where(row), "the edge from ", DescribeKey(nodes.names(), log.keys()[2 * row]),
              " to ", DescribeKey(nodes.names(), log.keys()[2 * row + 1]));
}

// Each part is a range of places, and writes where its edges would lie if none were merged.
SortedEdges EdgeSort::Run() const {
  const EdgeRuns runs = MakeRuns(*this);
  SortedEdges sorted{{.stride = runs.edges.stride}, {scratch, nodes.size()}, runs.counts};
  const ScratchFile file(scratch);
  std::mutex mutex;
  const auto places = static_cast<int64_t>(nodes.size());
  const int64_t grain = std::max<int64_t>(places / (kPartsForAThread * scratch.threads()), 256);
  const std::vector<uint64_t> earlier_room = EarlierRoom(*this, grain);
  ParallelRanges(places, grain, scratch.threads(), [&](int64_t begin, int64_t end) {
    RunMerger merger(*this, runs, static_cast<Rank>(begin), static_cast<Rank>(end));
    const uint64_t position = merger.edges_before() + earlier_room[begin / grain];
    RowWriter writer(*this, {file, runs.edges.stride, position}, sorted.rows);
    if (earlier != nullptr)
      MergeEarlier(*this, *earlier, {static_cast<uint64_t>(begin), static_cast<uint64_t>(end)},
                   merger, writer);
    while (!merger.empty()) writer.Add(merger.Pop());
    const EdgeCounts counts = writer.Finish();
    const std::lock_guard lock(mutex);
    sorted.counts += counts;
  });
  sorted.edges.pages = file.Map((runs.room + earlier_room.back()) * runs.edges.stride);
  return sorted;
}

}  // namespace gannet::internal
