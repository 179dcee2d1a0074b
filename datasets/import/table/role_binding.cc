#include "datasets/import/table/role_binding.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/column_choice.h"
#include "datasets/import/table/end_columns.h"
#include "datasets/import/table/id_column.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

// A column that pandas or a database numbered the rows with.
bool IsRowNumber(const Schema& schema, size_t column) {
  const std::string& name = schema.fields[column].name;
  if (name.empty()) return column == 0 && schema.has_header;
  const std::string simple = Simplified(name);
  return simple == "unnamed0" || simple == "index" || simple == "id" || simple == "edgeid";
}

// Neo4j's data science library writes a node's type under this name, beside "nodeId".
bool IsNeo4jNodeType(const Schema& schema, size_t column) {
  return schema.fields[column].name == "labels" &&
         schema.fields[column].type.kind != ValueKind::kInteger &&
         schema.fields[column].type.kind != ValueKind::kList &&
         std::ranges::count(schema.fields, "nodeId", &Field::name) > 0;
}

bool CouldBeTimes(const ColumnType& type) {
  return type.kind == ValueKind::kDate || type.all_integers || type.unix_times;
}

class RoleBinder {
 public:
  RoleBinder(const Schema& schema, const TableRequest& request, const EarlierTables& earlier,
             const ImportOptions& options)
      : schema_(schema),
        request_(request),
        earlier_(earlier),
        options_(options),
        edges_(request.kind == TableKind::kEdges),
        roles_(schema.fields.size()) {
    bound_.columns.resize(roles_.size());
    for (const Field& field : schema.fields)
      meanings_.push_back(MeaningOf(field.name, request.kind));
    has_masks_ = HasSetOfMasks();
  }

  BoundRoles Run() && {
    for (const auto& [role, choices] : request_.choices) {
      if (IsRoleIn(role, request_.kind)) BindChosen(role, choices);
    }
    ChooseKinds();
    BindStored();
    BindDeclared();
    BindNamed(kUsualName);
    if (request_.relation) BindEndsByType(schema_, *request_.relation, roles_);
    BindNamed(kPossibleName);
    for (const size_t column : Unbound()) {
      if (NameOf(column).empty() && TypeOf(column).empty) roles_[column] = Role::kIgnored;
    }
    if (edges_) {
      const size_t lacking = (Has(Role::kSource) ? 0 : 1) + (Has(Role::kTarget) ? 0 : 1);
      if (Unbound().size() > lacking) IgnoreRowNumbers();
      GuessEnds(schema_, roles_);
      if (!schema_.has_header) GuessWeightAndTime();
    } else {
      GuessId();
      GuessLabel();
    }
    for (size_t column = 0; column < roles_.size(); ++column) Settle(column);
    return std::move(bound_);
  }

 private:
  const std::string& NameOf(size_t column) const { return schema_.fields[column].name; }
  const ColumnType& TypeOf(size_t column) const { return schema_.fields[column].type; }
  bool Has(Role role) const { return std::ranges::count(roles_, std::optional(role)) > 0; }

  // Whether names and guesses may still fill it.
  bool IsOpen(Role role) const {
    const bool elsewhere =
        (role == Role::kLabel && !request_.has_labels) ||
        (role == Role::kEdgeLabel && earlier_.have_labels) ||
        (IsSplitRole(role) && !edges_ && earlier_.have_splits) ||
        (role == Role::kNodeType && !request_.node_type.empty()) ||
        (role == Role::kType && request_.relation && !request_.relation->name.empty());
    return !elsewhere && !declined_.contains(role) && !Has(role);
  }

  std::vector<size_t> Unbound() const {
    std::vector<size_t> columns;
    for (size_t column = 0; column < roles_.size(); ++column) {
      if (!roles_[column]) columns.push_back(column);
    }
    return columns;
  }

  // A number could mean a column of any table, so it means one of the likeliest.
  bool TakesNumbers(Role role) const {
    if (role == Role::kLabel) return request_.has_labels;
    if (role == Role::kFeature) return request_.has_features;
    if (role == Role::kIgnored || role == Role::kTime) return edges_;
    if (IsSplitRole(role)) return !earlier_.any_about_nodes;
    return edges_ || role == Role::kId || !earlier_.any_about_nodes;
  }

  void BindChosen(Role role, const std::vector<std::string>& choices) {
    for (const std::string& text : choices) {
      const std::optional<TableChoice> choice = ChoiceFor(schema_, request_, text);
      // A graph has one label, so to choose it in one table is to decline it in the others.
      if (IsLabelRole(role)) declined_.insert(role);
      if (!choice) continue;
      std::vector<size_t> found = ColumnsNamed(schema_, choice->column);
      if (found.empty() && (choice->scoped || TakesNumbers(role))) {
        found = ColumnsNumbered(schema_, choice->column);
      }
      const bool none = found.empty() && choice->column == "none";
      // The tables need not agree on the name of the id, the time or the split.
      if (none || !found.empty() || (role != Role::kId && !IsSharedRole(role)))
        declined_.insert(role);
      if (none || !found.empty()) bound_.matched_choices.insert(ChoiceText(role, text));
      for (const size_t column : found) Choose(role, column);
      if (found.empty() && (role == Role::kSource || role == Role::kTarget)) {
        schema_.Refuse(0, kRoleFlags[role], " ", Quoted(text), " matches none of the ",
                       roles_.size(), " columns");
      }
    }
  }

  void ChooseKinds() {
    for (size_t column = 0; column < roles_.size(); ++column) {
      bound_.columns[column].kind = schema_.fields[column].kind;
    }
    for (const auto& [text, kind] : options_.column_kinds) {
      const std::optional<TableChoice> choice = ChoiceFor(schema_, request_, text);
      if (!choice) continue;
      std::vector<size_t> found = ColumnsNamed(schema_, choice->column);
      if (found.empty() && choice->scoped) found = ColumnsNumbered(schema_, choice->column);
      for (const size_t column : found) {
        bound_.matched_choices.insert(KindChoiceText(text));
        bound_.columns[column].kind = kind;
        if (roles_[column]) continue;
        roles_[column] = Role::kKept;
        bound_.columns[column].chosen = true;
      }
    }
  }

  // The few rows of an update could suggest another use than all the rows did.
  void BindStored() {
    for (const size_t column : Unbound()) {
      const auto stored = earlier_.stored_columns.find(NameOf(column));
      if (stored == earlier_.stored_columns.end()) continue;
      const Role role = stored->second.role;
      if (!IsLabelRole(role) || !Has(role)) roles_[column] = role;
    }
  }

  void BindDeclared() {
    for (const size_t column : Unbound()) {
      std::optional<Role> role = schema_.fields[column].role;
      if (!edges_ && IsNeo4jNodeType(schema_, column)) role = Role::kNodeType;
      if (edges_ && meanings_[column].role == Role::kType && TypeOf(column).directions) {
        role = Role::kDirection;
      }
      if (!role) continue;
      roles_[column] = *role == Role::kIgnored || IsOpen(*role) ? *role : Role::kKept;
    }
  }

  // A name that may mean something else counts only over values that suit the role.
  bool SuitsName(size_t column) const {
    const auto [role, strength] = meanings_[column];
    const ColumnType& type = TypeOf(column);
    if (role == Role::kTime || role == Role::kRemoved) {
      if (NameOf(column).size() <= 2) return edges_ && CouldBeTimes(type);
      // Dates that cannot be read must not pass for text, and leave the edges without times.
      const bool dates =
          type.kind != ValueKind::kMissing && (edges_ || !options_.time_format.empty());
      return CouldBeTimes(type) || (edges_ && strength == kUsualName) ||
             (dates && role == Role::kTime);
    }
    if (strength == kUsualName) return true;
    if (role == Role::kId) return type.distinct && column == 0;
    if (role == Role::kEdgeLabel) return type.kind != ValueKind::kMissing;
    if (role == Role::kSplit) return !edges_;
    return !IsSplitRole(role) || IsMaskAmongOthers(column);
  }

  // Columns of 0 and 1 such as "train" and "test" are masks together, but not one of them alone.
  bool HasSetOfMasks() const {
    std::set<Role> masks;
    for (size_t column = 0; column < roles_.size(); ++column) {
      const Role role = meanings_[column].role;
      if (IsSplitRole(role) && role != Role::kSplit && TypeOf(column).binary) masks.insert(role);
    }
    return masks.contains(Role::kTrainMask) && masks.size() > 1;
  }

  bool IsMaskAmongOthers(size_t column) const { return has_masks_ && TypeOf(column).binary; }

  void Choose(Role role, size_t column) {
    if (const Role other = roles_[column].value_or(role); other != role) {
      schema_.Refuse(column, "both ", kRoleFlags[other], " and ", kRoleFlags[role], " name it");
    }
    if (!TakesManyColumns(role) && Has(role)) {
      schema_.Refuse(column, kRoleFlags[role], " takes one column; give its number");
    }
    roles_[column] = role;
    bound_.columns[column].chosen = true;
  }

  void BindNamed(int strength) {
    std::map<Role, size_t> found;
    for (const size_t column : Unbound()) {
      const Role role = meanings_[column].role;
      if (meanings_[column].strength != strength || IsFeatureRole(role)) continue;
      if (!IsOpen(role) || !SuitsName(column)) continue;
      if (const auto [first, fresh] = found.emplace(role, column); !fresh) {
        schema_.Refuse(column, "it and ", schema_.Describe(first->second),
                       " could have the same use; choose one with ", kRoleFlags[role]);
      }
    }
    for (const auto& [role, column] : found) roles_[column] = role;
  }

  void IgnoreRowNumbers() {
    for (const size_t column : Unbound()) {
      if (IsRowNumber(schema_, column)) roles_[column] = Role::kIgnored;
    }
  }

  // Edge lists without a header have a weight, a time, or both in that order.
  void GuessWeightAndTime() {
    if (Has(Role::kEdgeFeature)) return;
    for (const size_t column : Unbound()) {
      const ColumnType& type = TypeOf(column);
      const bool timelike = type.kind == ValueKind::kDate || type.unix_times;
      const bool weightlike =
          type.kind == ValueKind::kInteger || type.kind == ValueKind::kNumber || type.dictionary;
      const Role role = timelike ? Role::kTime : Role::kWeight;
      if ((timelike || weightlike) && IsOpen(role)) {
        roles_[column] = role;
      } else if (!declined_.contains(role)) {
        schema_.Refuse(
            column,
            "there is no header to say what it holds; give its number to --type-column, "
            "--weight-column, --time-column, --edge-feature-columns or --ignore-columns");
      }
    }
  }

  void GuessId() {
    if (IsOpen(Role::kId)) {
      if (const std::optional<size_t> id = FindIdColumn(schema_, request_, roles_))
        roles_[*id] = Role::kId;
    }
    if (Has(Role::kId)) IgnoreRowNumbers();
  }

  void GuessLabel() {
    const std::vector<size_t> unbound = Unbound();
    if (!IsOpen(Role::kLabel) || request_.split || unbound.empty()) return;
    if (request_.kind == TableKind::kLabels) {
      for (const size_t column : unbound) {
        if (unbound.size() > 1 && !TypeOf(column).binary) {
          schema_.Refuse(column,
                         "it is not clear which column is the label; name it with --label-column");
        }
        roles_[column] = Role::kLabel;
      }
    } else if (!schema_.has_header && TypeOf(unbound.back()).kind == ValueKind::kText) {
      roles_[unbound.back()] = Role::kLabel;
    }
  }

  // A label or a split is never an input, even where another column has taken its place.
  bool IsReserved(size_t column) const {
    const NameMeaning meaning = MeaningOf(NameOf(column), TableKind::kNodes);
    const bool label = meaning.role == Role::kLabel && !IsNeo4jNodeType(schema_, column);
    if (meaning.strength == kUsualName) return label || IsSplitRole(meaning.role);
    return IsSplitRole(meaning.role) && meaning.role != Role::kSplit && IsMaskAmongOthers(column);
  }

  // Nothing for text, which may be a category or not.
  std::optional<ColumnKind> KindOfValues(size_t column, bool chosen) const {
    const ColumnType& type = TypeOf(column);
    if (type.kind == ValueKind::kList) return ColumnKind::kVector;
    if (type.kind == ValueKind::kSet) return ColumnKind::kSet;
    if (type.kind == ValueKind::kDate) return ColumnKind::kTime;
    if (request_.for_edges || (chosen && type.kind == ValueKind::kMissing))
      return ColumnKind::kNumber;
    if (!type.numeric()) return std::nullopt;
    if (chosen) return ColumnKind::kNumber;
    if (type.all_integers && NamesCodes(NameOf(column))) return std::nullopt;
    const bool time = meanings_[column].role == Role::kTime && NameOf(column).size() > 2;
    return time && CouldBeTimes(type) ? ColumnKind::kTime : ColumnKind::kNumber;
  }

  // Of the columns without another use, numbers lie side by side in one feature, and each of the
  // rest is a feature of its own.
  void Settle(size_t column) {
    Binding& binding = bound_.columns[column];
    const Role feature = edges_ ? Role::kEdgeFeature : Role::kFeature;
    binding.role = roles_[column].value_or(Role::kKept);
    if (binding.role != feature && binding.role != Role::kKept) return;

    const auto stored = earlier_.stored_columns.find(NameOf(column));
    if (stored != earlier_.stored_columns.end() && !IsLabelRole(stored->second.role)) {
      const bool parsed_as_set = TypeOf(column).kind == ValueKind::kSet || binding.kind;
      binding = stored->second;
      // Cells such as a|b were stored as they are written.
      if (binding.kind == ColumnKind::kSet && !parsed_as_set) binding.kind = ColumnKind::kCategory;
      return;
    }
    // After --time-column none, the column is not read as times at all.
    const bool no_times = meanings_[column].role == Role::kTime && NameOf(column).size() > 2 &&
                          declined_.contains(Role::kTime) && !Has(Role::kTime) && !binding.chosen;
    if (no_times) {
      binding = {.role = Role::kKept, .kind = ColumnKind::kText, .withheld = true};
      return;
    }
    if (!binding.kind) binding.kind = KindOfValues(column, binding.chosen);
    const bool numbers = binding.kind == ColumnKind::kNumber || binding.kind == ColumnKind::kVector;
    const bool elsewhere = numbers && !edges_ && !request_.has_features;
    const bool unwanted = !binding.chosen && (declined_.contains(feature) || IsReserved(column));
    binding.withheld = unwanted || (elsewhere && binding.role != feature);
    binding.role = numbers && !binding.withheld ? feature : Role::kKept;
  }

  const Schema& schema_;
  const TableRequest& request_;
  const EarlierTables& earlier_;
  const ImportOptions& options_;
  bool edges_;
  std::vector<NameMeaning> meanings_;
  bool has_masks_ = false;
  PartialRoles roles_;
  std::set<Role> declined_;  // A flag has spoken for these.
  BoundRoles bound_;
};

}  // namespace

size_t BoundRoles::ColumnOf(Role role) const {
  return std::ranges::find(columns, role, &Binding::role) - columns.begin();
}

BoundRoles BindRoles(const Schema& schema, const TableRequest& request,
                     const EarlierTables& earlier, const ImportOptions& options) {
  if (!schema.declares_roles) {
    Require(!schema.fields.empty(), schema.name, " has no columns");
    return RoleBinder(schema, request, earlier, options).Run();
  }
  BoundRoles bound;
  for (const Field& field : schema.fields) {
    bound.columns.push_back({field.role.value_or(Role::kIgnored)});
  }
  return bound;
}

std::string ChoiceText(Role role, const std::string& choice) {
  return Text(kRoleFlags[role], " ", choice);
}

std::string KindChoiceText(const std::string& column) { return "--column-kinds " + column; }

std::string DescribeRoles(const Schema& schema, std::span<const Binding> bindings) {
  static constexpr EnumNames<Role, 20> kUses{
      {"source",       "target",     "weight",        "type",
       "removal time", "label",      "features",      "time",
       "split",        "train mask", "val mask",      "test mask",
       "ignored",      "id",         "label",         "sampling weight",
       "type",         "features",   "other columns", "direction"}};
  constexpr size_t kMostListed = 6;
  // A table's own roles come before those that any table may have.
  std::map<std::pair<bool, Role>, std::vector<std::string>> by_role;
  for (size_t column = 0; column < bindings.size(); ++column) {
    const Field& field = schema.fields[column];
    const Role role = bindings[column].role;
    if (field.name.empty() && field.type.empty) continue;
    by_role[{IsSharedRole(role), role}].push_back(field.name.empty() ? schema.Describe(column)
                                                                     : Quoted(field.name));
  }
  std::vector<std::string> parts;
  for (const auto& [key, names] : by_role) {
    const Role role = key.second;
    if (names.size() <= kMostListed) {
      parts.push_back(Text(kUses[role], ": ", Join(names)));
    } else {
      parts.push_back(
          Text(kUses[role], ": ", names.size(), " columns, ", names.front(), " to ", names.back()));
    }
  }
  return Join(parts, "; ");
}

}  // namespace gannet::internal
