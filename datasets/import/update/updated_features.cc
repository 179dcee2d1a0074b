#include "datasets/import/update/updated_features.h"

#include <algorithm>
#include <limits>

#include "base/quoted.h"
#include "datasets/import/assemble/labels.h"
#include "datasets/import/assemble/table_features.h"
#include "datasets/import/staging/stored_columns.h"
#include "datasets/import/update/column_patch.h"

namespace gannet::internal {
namespace {

// The nodes or the edges of an update, as far as they differ.
struct UpdatedItems {
  std::vector<FeatureInfo> stored;
  std::vector<StagedItems> tables;
  std::vector<std::string> owners;  // Each table's node type or relation.
  std::function<bool(const StagedTable&, uint64_t item)> has_row;
  std::function<bool(uint64_t item)> is_old;
  std::function<void(uint64_t item, int feature, ValueVisitor visit)> read_old;
  // Whether the numbers that a new item was not given are missing. Otherwise they are zeros.
  std::function<bool(uint64_t item)> lacks_numbers;
};

bool HoldsNumbers(const FeatureInfo& feature) {
  return feature.kind != FeatureKind::kString && feature.classes.empty() && !HoldsTimes(feature) &&
         feature.name != "label" && feature.scaling != "structural";
}

bool IsCounterpart(const FeatureInfo& stored, const StagedFeature& feature,
                   const std::string& owner) {
  if (feature.use == FeatureUse::kTime) return stored.name == "time";
  if (!IsFeatureOf(stored, owner)) return false;
  if (feature.use == FeatureUse::kInput) {
    return HoldsNumbers(stored) &&
           (stored.name == "features" || stored.name == owner + ":features");
  }
  const bool named_alike =
      stored.columns.empty() ? stored.name == feature.name : stored.columns[0].name == feature.name;
  return named_alike && (feature.text ? stored.kind == FeatureKind::kString : HoldsTimes(stored));
}

void CopyIntoRow(const FeatureValue& value, const ColumnPatch* patch, std::vector<double>& row) {
  std::vector<double> numbers;
  AsDoubles(value, numbers);
  for (int64_t i = 0; i < std::ssize(numbers); ++i) {
    const int64_t place = value.indices.empty() ? i : value.indices[i];
    if (patch == nullptr || patch->Gives(place)) row.at(place) = numbers[i];
  }
}

// Reads one of the old graph's features, with its patches.
struct PatchedFeature {
  void operator()(uint64_t item, ValueVisitor visit) const {
    const auto has_row = [&](const ColumnPatch& patch) { return patch.HasRow(item); };
    const auto first = std::ranges::find_if(patches, has_row);
    if (first != patches.end() && first->whole()) return first->Read(item, visit);
    if (first == patches.end()) {
      if (items->is_old(item)) return items->read_old(item, number, visit);
      if (!HoldsNumbers(info) || info.kind == FeatureKind::kSparse) return;
    }
    std::vector<double> row(info.width);
    if (items->is_old(item)) {
      items->read_old(item, number,
                      [&](const FeatureValue& old) { CopyIntoRow(old, nullptr, row); });
    } else if (may_have_gaps && items->lacks_numbers(item)) {
      std::ranges::fill(row, std::numeric_limits<double>::quiet_NaN());
    }
    for (const ColumnPatch& patch : patches) {
      if (!has_row(patch)) continue;
      patch.Read(item, [&](const FeatureValue& value) { CopyIntoRow(value, &patch, row); });
    }
    visit(FeatureValue::Numbers(0, row));
  }

  std::shared_ptr<const UpdatedItems> items;
  int number;
  FeatureInfo info;
  bool may_have_gaps;
  std::vector<ColumnPatch> patches;
};

class FeatureUpdater {
 public:
  FeatureUpdater(UpdatedItems items, const ImportContext& context)
      : items_(std::make_shared<UpdatedItems>(std::move(items))), context_(context) {}

  std::vector<FeatureSource> Run(Scope scope) && {
    const bool keeps_gaps = context_.options.missing_values != MissingValues::kZero;
    for (const FeatureInfo& info : items_->stored) {
      features_.push_back({items_, static_cast<int>(features_.size()), info,
                           keeps_gaps && info.dtype >= DType::kFloat16});
    }
    for (size_t table = 0; table < items_->tables.size(); ++table) AddPatches(table);
    for (const PatchedFeature& feature : features_) sources_.push_back({feature.info, feature});
    UpdateLabels();
    if (scope == Scope::kEdge) UpdateEdgeSplits();
    return std::move(sources_);
  }

 private:
  void AddPatches(size_t table) {
    const StagedItems& items = items_->tables[table];
    for (const StagedFeature& feature : items.table.features) {
      if (feature.use == FeatureUse::kLabel || feature.use == FeatureUse::kSplit) continue;
      const auto stored = std::ranges::find_if(features_, [&](const PatchedFeature& other) {
        return IsCounterpart(other.info, feature, items_->owners[table]);
      });
      if (stored == features_.end()) {
        if (items.table.StatsOf(feature).values == 0) continue;
        RefuseNewColumn(items.table,
                        feature.columns.empty() ? feature.name : feature.columns[0].name);
      }
      stored->patches.emplace_back(stored->info, items, feature, HasRowIn({&items}),
                                   context_.summary);
    }
  }

  std::function<bool(uint64_t)> HasRowIn(const std::vector<const StagedItems*>& tables) const {
    return [items = items_, tables](uint64_t item) {
      return std::ranges::any_of(
          tables, [&](const StagedItems* one) { return items->has_row(one->table, item); });
    };
  }

  std::vector<const StagedItems*> TablesWith(FeatureUse use) const {
    std::vector<const StagedItems*> found;
    for (const StagedItems& items : items_->tables) {
      if (items.table.Has(use)) found.push_back(&items);
    }
    return found;
  }

  FeatureSource* Source(std::string_view name) {
    const auto found = std::ranges::find_if(
        sources_, [&](const FeatureSource& source) { return source.info.name == name; });
    return found == sources_.end() ? nullptr : &*found;
  }

  // A label or a split that only some types have is stored for those alone.
  static void RequireForStoredTypes(const FeatureInfo& stored, const StagedItems& items) {
    const bool covered = stored.types.empty() || std::ranges::includes(stored.types, items.types);
    Require(covered, items.table.name, " gives a ", stored.name,
            ", which its type lacks in the old graph; leave the column out with --ignore-columns");
  }

  void UpdateLabels() {
    std::vector<const StagedItems*> tables = TablesWith(FeatureUse::kLabel);
    FeatureSource* old = Source("label");
    std::erase_if(tables, [&](const StagedItems* items) {
      return old == nullptr && HoldsDisplayNames(*items, *items->table.Find(FeatureUse::kLabel));
    });
    std::optional<FeatureSource> given;
    if (!tables.empty()) given = LabelsOf(tables, context_, old != nullptr ? &old->info : nullptr);
    if (old == nullptr) {
      if (given) sources_.push_back(*given);
      return;
    }
    for (const StagedItems* items : tables) {
      if (given) RequireForStoredTypes(old->info, *items);
    }
    const std::vector<std::string> known = old->info.classes;
    *old = JoinLabels(*old, given, HasRowIn(tables));
    for (const std::string& name : old->info.classes) {
      if (std::ranges::count(known, name) == 0) context_.summary.Say("new class", Quoted(name));
    }
  }

  void UpdateEdgeSplits() {
    const std::vector<const StagedItems*> tables = TablesWith(FeatureUse::kSplit);
    if (tables.empty()) return;
    FeatureSource* old = Source("split");
    if (old == nullptr) RefuseNewColumn(tables[0]->table, "split");
    for (const StagedItems* items : tables) RequireForStoredTypes(old->info, *items);
    *old = JoinLabels(*old, EdgeSplits(tables), HasRowIn(tables));
  }

  std::shared_ptr<const UpdatedItems> items_;
  const ImportContext& context_;
  std::vector<PatchedFeature> features_;
  std::vector<FeatureSource> sources_;
};

}  // namespace

std::vector<FeatureSource> UpdatedNodeFeatures(const BaseGraph& base, const UpdatedNodes& nodes,
                                               const StagedGraph& graph,
                                               const ImportContext& context) {
  UpdatedItems items{.stored = base.info().node_features,
                     .tables = NodeItems(graph, nodes.joined())};
  for (const StagedNodes& table : graph.node_tables()) items.owners.push_back(table.type);
  items.has_row = [&nodes](const StagedTable& table, uint64_t rank) {
    return nodes.joined()
        .RowsOf(static_cast<const StagedNodes&>(table))
        .Has(static_cast<Rank>(rank));
  };
  items.is_old = [&nodes](uint64_t rank) { return nodes.Old(static_cast<Rank>(rank)) != kNoRank; };
  items.read_old = [&base, &nodes](uint64_t rank, int feature, ValueVisitor visit) {
    base.ReadNode(nodes.Old(static_cast<Rank>(rank)), feature, visit);
  };
  items.lacks_numbers = [&nodes](uint64_t rank) { return nodes.IsListed(static_cast<Rank>(rank)); };
  return FeatureUpdater(std::move(items), context).Run(Scope::kNode);
}

std::vector<FeatureSource> UpdatedEdgeFeatures(const BaseGraph& base, const UpdatedEdges& edges,
                                               const StagedGraph& graph,
                                               const ImportContext& context) {
  const RowLog& log = graph.edges();
  UpdatedItems items{.stored = base.info().edge_features, .tables = EdgeItems(graph)};
  for (FeatureInfo& feature : items.stored) {
    for (TypeId& type : feature.types) type = edges.NewType(type);
  }
  for (size_t i = 0; i < items.tables.size(); ++i) {
    const StagedEdges& table = graph.edge_tables()[i];
    const std::set<TypeId> types = TypesIn(table, log);
    items.tables[i].types.assign(types.begin(), types.end());
    items.owners.push_back(table.relation ? table.relation->name : "");
  }
  items.is_old = [](uint64_t handle) { return (handle & kOldEdge) != 0; };
  // No two tables share a feature's number, so a row has values of its own table alone.
  items.has_row = [&log](const StagedTable& table, uint64_t handle) {
    bool found = false;
    if ((handle & kOldEdge) != 0) return found;
    UnpackValues(log.Values(handle), [&](const FeatureValue& value) {
      found = std::ranges::count(table.features, value.feature, &StagedFeature::number) > 0;
    });
    return found;
  };
  items.read_old = [&base](uint64_t handle, int feature, ValueVisitor visit) {
    base.ReadEdge(handle & ~kOldEdge, feature, visit);
  };
  items.lacks_numbers = [](uint64_t /*handle*/) { return true; };
  return FeatureUpdater(std::move(items), context).Run(Scope::kEdge);
}

FeatureSource Settled(FeatureSource source, const ItemWalk& walk) {
  FeatureInfo& info = source.info;
  if (info.name == "label") return WithoutEmptyClasses(source, walk);
  if (!HoldsNumbers(info)) return source;
  info.missing = false;
  walk([&](uint64_t item) {
    if (info.missing) return;
    source.read(item, [&](const FeatureValue& value) { info.missing |= CheckValue(value); });
  });
  return source;
}

}  // namespace gannet::internal
