#include "gannet/graph_builder.h"

#include "base/fail.h"
#include "base/files.h"
#include "base/quoted.h"
#include "gannet/graph.h"
#include "graph_engine/build/graph_writer.h"
#include "graph_engine/schema.h"

namespace gannet {
namespace {

using internal::Fail;
using internal::FeatureSource;
using internal::Rank;
using internal::Require;
namespace fs = std::filesystem;

// The nodes or the edges that have been added.
class Items {
 public:
  Items(const internal::Scratch& scratch, const std::vector<FeatureInfo>& schema)
      : log(scratch), schema_(schema), encoders_(schema.begin(), schema.end()) {
    internal::CheckSchema(schema);
  }

  template <class Item>
  void Add(const Item& item) {
    constexpr size_t kBatchRows = 4096;
    constexpr size_t kBatchBytes = size_t{1} << 20;
    for (const FeatureValue& value : item.features) Check(value, item.type);
    batch_.Add(item);
    if (batch_.size >= kBatchRows || batch_.values.size() >= kBatchBytes) Flush();
  }

  void Seal() {
    Flush();
    log.Seal();
  }

  // `read` takes an item, a feature's number and a ValueVisitor.
  template <class Read>
  std::vector<FeatureSource> Sources(const Read& read) const {
    std::vector<FeatureSource> sources;
    sources.reserve(schema_.size());
    for (int i = 0; i < std::ssize(schema_); ++i) {
      sources.push_back({schema_[i], [read, i](uint64_t item, internal::ValueVisitor visit) {
                           read(item, i, visit);
                         }});
    }
    return sources;
  }

  internal::RowLog log;

 private:
  void Check(const FeatureValue& value, TypeId type) {
    internal::RequireInRange("a feature's number", value.feature, 0, std::ssize(schema_) - 1);
    try {
      const FeatureInfo& feature = schema_[value.feature];
      Require(internal::IsForType(feature, type), "it is not for the type ", type);
      Require(!internal::CheckValue(value) || feature.missing,
              "a number is NaN; to store missing numbers, set the feature's `missing`");
      encoders_[value.feature].Encode(value);
    } catch (const Error& error) {
      Fail(error.code(), "feature \"", schema_[value.feature].name, "\": ", error.what());
    }
  }

  void Flush() {
    log.Append(batch_);
    batch_.Clear();
  }

  const std::vector<FeatureInfo>& schema_;
  std::vector<internal::Encoder> encoders_;
  internal::RowBatch batch_;
};

}  // namespace

struct GraphBuilder::State {
  fs::path folder;
  BuildOptions options;
  internal::Scratch scratch{folder.parent_path(), options.memory};
  internal::NameTable names{scratch};
  Items nodes{scratch, options.node_features};
  Items edges{scratch, options.edge_features};
  std::map<std::string, internal::Spool> splits;
  std::optional<bool> reversed = options.rules.reverse;
  std::string import_record;

  void RankSplits(internal::GraphParts& parts) {
    for (auto& [name, keys] : splits) {
      keys.Seal();
      const internal::Table<bool> member(scratch, parts.nodes.size());
      for (const NodeId key : keys.View<NodeId>()) {
        const Rank rank = parts.nodes.index().Find(key);
        if (rank != internal::kNoRank) {
          member[rank] = true;
        } else if (options.rules.missing_nodes != MissingNodes::kDrop) {
          internal::FailMissingNode("split " + internal::Quoted(name), names, key);
        }
      }
      internal::Spool& ranks = parts.splits.emplace(name, scratch).first->second;
      for (Rank rank = 0; rank < member.size(); ++rank) {
        if (member[rank]) ranks.Put(rank);
      }
      ranks.Seal();
    }
  }

  internal::KeyLists NodeKeys() {
    internal::KeyLists lists{nodes.log.keys()};
    if (options.rules.missing_nodes != MissingNodes::kCreate) return lists;
    lists.push_back(edges.log.keys());
    for (auto& [name, keys] : splits) {
      keys.Seal();
      lists.push_back(keys.View<NodeId>());
    }
    return lists;
  }
};

GraphBuilder::GraphBuilder(const fs::path& folder, const BuildOptions& options)
    : state_(new State{internal::Resolve(folder), options}) {
  internal::RequireInRange("the number of shards", options.shards, 1, kMaxShards);
  internal::CheckTarget(state_->folder, options.force);
}

GraphBuilder::GraphBuilder(GraphBuilder&& other) noexcept = default;
GraphBuilder& GraphBuilder::operator=(GraphBuilder&& other) noexcept = default;
GraphBuilder::~GraphBuilder() = default;

// After any failure but a refused argument, the scratch files may hold half of a batch.
template <class Action, class Subject>
auto GraphBuilder::Guarded(const Action& action, const Subject& subject) {
  if (!state_) Fail(ErrorCode::kFailedPrecondition, "this GraphBuilder has finished or failed");
  try {
    return action(*state_);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kInvalidArgument) Fail(error.code(), subject(), error.what());
    state_.reset();
    throw;
  }
}

void GraphBuilder::SetOrigin(std::optional<bool> reversed, std::string import_record) {
  state_->import_record = std::move(import_record);
  if (reversed) reversed = *reversed != state_->options.rules.reverse;
  state_->reversed = reversed;
}

NodeId GraphBuilder::Id(std::string_view name) {
  const auto intern = [&](State& state) {
    Require(!name.empty(), "a node's name cannot be empty");
    return state.names.Intern(name, internal::NameTable::Hash(name));
  };
  return Guarded(intern, [] { return ""; });
}

void GraphBuilder::AddNode(const NewNode& node) {
  Guarded([&](State& state) { state.nodes.Add(node); },
          [&] { return "node " + DescribeKey(state_->names, node.id) + ": "; });
}

void GraphBuilder::AddEdge(const NewEdge& edge) {
  Guarded([&](State& state) { state.edges.Add(edge); },
          [&] {
            return "the edge from " + DescribeKey(state_->names, edge.source) + " to " +
                   DescribeKey(state_->names, edge.target) + ": ";
          });
}

void GraphBuilder::AddToSplit(std::string_view split, std::span<const NodeId> nodes) {
  const auto add = [&](State& state) {
    Require(!split.empty() && split != kAllNodes, "a split cannot be named \"", split, "\"");
    state.splits.try_emplace(std::string(split), state.scratch)
        .first->second.Append(std::as_bytes(nodes));
  };
  Guarded(add, [] { return ""; });
}

void GraphBuilder::Finish() {
  const auto state = Guarded([&](State&) { return std::move(state_); }, [] { return ""; });
  const BuildOptions& options = state->options;
  state->nodes.Seal();
  state->edges.Seal();
  const internal::NodeOrder nodes(state->scratch, state->NodeKeys(), state->names, options.shards);
  const internal::NodeRows rows(state->scratch, state->nodes.log, nodes);
  const internal::RowLog& log = state->edges.log;
  internal::EdgeValues values(
      state->scratch,
      state->edges.Sources([&](uint64_t handle, int feature, internal::ValueVisitor visit) {
        internal::UnpackFeature(log.Values(handle), feature, visit);
      }));
  const internal::SortedEdges edges =
      internal::EdgeSort{state->scratch, log, nodes, options.rules, values}.Run();
  internal::GraphParts parts{
      nodes,
      [&](Rank rank) { return rows.Type(rank); },
      [&](Rank rank) { return rows.Weight(rank); },
      edges,
      log,
      state->nodes.Sources([&](uint64_t rank, int feature, internal::ValueVisitor visit) {
        rows.Read(static_cast<Rank>(rank), feature, visit);
      }),
      values.Seal(),
      {},
      options.node_type_names,
      options.edge_type_names,
      internal::EndsAfter(options.rules, options.edge_type_ends),
      state->reversed,
      state->import_record};
  state->RankSplits(parts);
  internal::WriteGraph(state->scratch, std::move(parts), state->folder, options.force);
}

}  // namespace gannet
