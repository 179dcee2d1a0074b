#include "datasets/import/assemble/table_features.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/assemble/features.h"
#include "datasets/import/assemble/label_copies.h"
#include "datasets/import/assemble/labels.h"

namespace gannet::internal {
namespace {

using Tables = std::vector<const StagedItems*>;

std::vector<TypeId> TypesOf(const Tables& tables) {
  std::set<TypeId> types;
  for (const StagedItems* items : tables) types.insert(items->types.begin(), items->types.end());
  return {types.begin(), types.end()};
}

// One feature of several tables, of which an item is in at most one.
FeatureSource Merged(const Tables& tables, FeatureUse use, FeatureInfo info) {
  info.types = TypesOf(tables);
  std::vector<decltype(FeatureSource::read)> readers;
  for (const StagedItems* items : tables)
    readers.emplace_back(items->Reader(*items->table.Find(use)));
  return {std::move(info), [readers](uint64_t item, ValueVisitor visit) {
            for (const auto& read : readers) read(item, visit);
          }};
}

FeatureSource NodeTimes(const Tables& tables) {
  std::set<std::string> prefixes;
  for (const StagedItems* items : tables) {
    Require(prefixes.insert(items->prefix).second, "both ", items->table.name,
            " and another table give the nodes times; choose one with --time-column");
  }
  return Merged(
      tables, FeatureUse::kTime,
      {.name = "time", .dtype = DType::kInt64, .columns = {{"time", 1, ColumnKind::kTime}}});
}

class FeatureGatherer {
 public:
  FeatureGatherer(const std::vector<StagedItems>& tables, Scope scope, const ImportContext& context)
      : tables_(tables), scope_(scope), context_(context) {}

  std::vector<FeatureSource> Gather(const InputFinisher& finish) && {
    FindLabels();
    for (const StagedItems& items : tables_) {
      for (const StagedFeature& feature : items.table.features) Add(items, feature, finish);
    }
    if (const Tables timed = TablesWith(FeatureUse::kTime); !timed.empty()) {
      AddShared(NodeTimes(timed));
    }
    if (const Tables split = TablesWith(FeatureUse::kSplit);
        !split.empty() && scope_ == Scope::kEdge) {
      AddShared(EdgeSplits(split));
    }
    MakeNamesDistinct();
    return std::move(sources_);
  }

 private:
  Tables TablesWith(FeatureUse use) const {
    Tables found;
    for (const StagedItems& items : tables_) {
      if (items.table.Has(use)) found.push_back(&items);
    }
    return found;
  }

  void FindLabels() {
    for (const StagedItems* items : TablesWith(FeatureUse::kLabel)) {
      const StagedFeature& label = *items->table.Find(FeatureUse::kLabel);
      if (items->table.StatsOf(label).values == 0) continue;
      if (!HoldsDisplayNames(*items, label)) labelled_.push_back(items);
    }
    if (labelled_.empty()) return;
    const StagedFeature& first = *labelled_[0]->table.Find(FeatureUse::kLabel);
    if (!first.columns.empty()) label_name_ = first.columns[0].name;
    if (labelled_.size() > 1 && (!first.chosen || labelled_[0]->prefix == labelled_[1]->prefix)) {
      Fail(ErrorCode::kInvalidArgument, "both ", labelled_[0]->table.name, " and ",
           labelled_[1]->table.name, " have labels; choose one with ",
           scope_ == Scope::kNode ? "--label-column TYPE=" : "--edge-label-column RELATION=",
           "COLUMN");
    }
    labels_ = LabelsOf(labelled_, context_);
    if (!labels_) return;
    FeatureInfo& label = labels_->info;
    label.types = TypesOf(labelled_);
    // So that the label is also known by the name that the user gave it.
    if (label.width == 1 && !label_name_.empty() && label_name_ != label.name) {
      label.columns = {{label_name_}};
    }
  }

  void Add(const StagedItems& items, const StagedFeature& feature, const InputFinisher& finish) {
    if (feature.use == FeatureUse::kInput) {
      RequireNoCopies(items, feature);
      AddShared(finish(items, SourceOf(items, feature, context_.summary)));
    } else if (feature.use == FeatureUse::kOther) {
      sources_.push_back(SourceOf(items, feature, context_.summary));
      if (feature.text && !Copies(items, feature).empty())
        Withhold(sources_.back().info, feature.name);
      if (context_.corrections.label_copies.contains({items.table.name, feature.name})) {
        Withhold(sources_.back().info, feature.name);
      }
    } else if (feature.use == FeatureUse::kLabel) {
      if (labels_ && &items == labelled_[0]) AddShared(*labels_);
      if (std::ranges::count(labelled_, &items) == 0) AddDisplayNames(items, feature);
    }
  }

  // A feature with a name that Gannet gives it.
  void AddShared(FeatureSource source) {
    own_names_.insert(sources_.size());
    sources_.push_back(std::move(source));
  }

  void AddDisplayNames(const StagedItems& items, StagedFeature feature) {
    if (items.table.StatsOf(feature).values == 0) return;
    if (!feature.columns[0].name.empty()) feature.name = feature.columns[0].name;
    feature.columns = {{feature.name, 1, ColumnKind::kText}};
    feature.withheld = true;
    sources_.push_back(SourceOf(items, feature, context_.summary));
    context_.summary.Note(Quoted(feature.name),
                          " differs in nearly every row, so it is kept as text; ",
                          "if it is the label, name it with ",
                          kRoleFlags[scope_ == Scope::kNode ? Role::kLabel : Role::kEdgeLabel]);
  }

  std::vector<std::string> Copies(const StagedItems& items, const StagedFeature& feature) const {
    return labels_ ? CopiesOfLabel(items, feature, *labels_, label_name_)
                   : std::vector<std::string>();
  }

  void RequireNoCopies(const StagedItems& items, const StagedFeature& feature) const {
    bool found = false;
    for (const std::string& column : Copies(items, feature)) {
      found |= context_.corrections.label_copies.emplace(items.table.name, column).second;
    }
    if (found) throw ReadAgain();
  }

  void Withhold(FeatureInfo& info, const std::string& column) const {
    info.withheld = true;
    context_.summary.Note(Quoted(column),
                          " repeats the label, so it is no input; to use it, list it in ",
                          kRoleFlags[scope_ == Scope::kNode ? Role::kFeature : Role::kEdgeFeature]);
  }

  // Gannet's names keep their meaning, whatever the user's other columns are called.
  void MakeNamesDistinct() {
    std::set<std::string> taken;
    const auto rename = [&](FeatureInfo& info) {
      while (!taken.insert(info.name).second) info.name += " text";
    };
    for (const size_t i : own_names_) rename(sources_[i].info);
    taken.insert({"features", "label", scope_ == Scope::kNode ? "time" : "split"});
    for (const StagedItems& items : tables_) taken.insert(items.prefix + "features");
    for (size_t i = 0; i < sources_.size(); ++i) {
      if (!own_names_.contains(i)) rename(sources_[i].info);
    }
  }

  const std::vector<StagedItems>& tables_;
  Scope scope_;
  const ImportContext& context_;
  Tables labelled_;
  std::string label_name_;
  std::optional<FeatureSource> labels_;
  std::vector<FeatureSource> sources_;
  std::set<size_t> own_names_;  // Positions in `sources_`.
};

}  // namespace

FeatureSource EdgeSplits(const std::vector<const StagedItems*>& tables) {
  FeatureSource source = Merged(tables, FeatureUse::kSplit,
                                {.name = "split",
                                 .dtype = DType::kInt8,
                                 .classes = {kSplitNames.begin(), kSplitNames.end()}});
  source.read = [read_bits = source.read](uint64_t item, ValueVisitor visit) {
    read_bits(item, [&](const FeatureValue& bits) {
      const std::array split{
          static_cast<int8_t>(std::countr_zero(static_cast<uint8_t>(bits.bytes[0])))};
      visit(FeatureValue::Numbers(0, split));
    });
  };
  return source;
}

std::vector<FeatureSource> FeaturesOfTables(const std::vector<StagedItems>& tables, Scope scope,
                                            const InputFinisher& finish,
                                            const ImportContext& context) {
  return FeatureGatherer(tables, scope, context).Gather(finish);
}

const FeatureSource* FindSource(const std::vector<FeatureSource>& sources, std::string_view name) {
  for (const FeatureSource& source : sources) {
    if (source.info.name == name) return &source;
  }
  return nullptr;
}

}  // namespace gannet::internal
