#include "datasets/import/table/role_binding.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

// The columns with this name, or else with this name but for case and punctuation.
std::vector<size_t> ColumnsNamed(const Schema& schema, const std::string& choice) {
  std::vector<size_t> found;
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    if (schema.fields[i].name == choice) found.push_back(i);
  }
  if (!found.empty()) return found;
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    const std::string& name = schema.fields[i].name;
    if (!name.empty() && Simplified(name) == Simplified(choice)) found.push_back(i);
  }
  return found;
}

// The columns of a choice such as "3", "3-9" or "3-last".
std::vector<size_t> ColumnsNumbered(const Schema& schema, std::string_view choice) {
  const int64_t count = std::ssize(schema.fields);
  const auto number = [&](std::string_view text) {
    return text == "last" ? count : ParseInteger(text).value_or(0);
  };
  const size_t dash = choice.find('-');
  const int64_t first = number(choice.substr(0, dash));
  const int64_t last = dash == choice.npos ? first : number(choice.substr(dash + 1));
  if (first < 1 || last > count) return {};
  std::vector<size_t> found;
  for (int64_t i = first; i <= last; ++i) found.push_back(i - 1);
  return found;
}

// A column that pandas or a database numbered the rows with.
bool IsRowNumber(const Schema& schema, size_t column) {
  const std::string& name = schema.fields[column].name;
  if (name.empty()) return column == 0 && schema.has_header;
  const std::string simple = Simplified(name);
  return simple == "unnamed0" || simple == "index" || simple == "id" || simple == "edgeid";
}

// A name that may mean something else counts only over values that suit the role.
bool SuitsPossibleName(Role role, const ColumnType& type, size_t column) {
  if (role == Role::kTime || role == Role::kRemoved) {
    return type.kind == ValueKind::kDate || type.all_integers;
  }
  if (role == Role::kId) return type.distinct && column == 0;
  return true;
}

class RoleBinder {
 public:
  RoleBinder(const Schema& schema, const TableRequest& request, const EarlierTables& earlier)
      : schema_(schema),
        request_(request),
        earlier_(earlier),
        edges_(request.kind == TableKind::kEdges),
        roles_(schema.fields.size()) {
    bound_.columns.resize(roles_.size());
  }

  BoundRoles Run() && {
    for (const auto& [role, choices] : request_.choices) {
      if (role == Role::kIgnored || IsEdgeRole(role) == edges_) BindChosen(role, choices);
    }
    BindNamed(kUsualName);
    BindNamed(kPossibleName);
    for (const size_t column : Unbound()) {
      if (NameOf(column).empty() && TypeOf(column).empty) roles_[column] = Role::kIgnored;
    }
    if (edges_) {
      GuessEnds();
      if (!schema_.has_header) GuessWeightAndTime();
    } else {
      GuessId();
      GuessLabel();
    }
    for (size_t column = 0; column < roles_.size(); ++column) {
      const std::optional<Role> role = roles_[column];
      bound_.columns[column].role = role ? *role : RemainingRole(column);
    }
    return std::move(bound_);
  }

 private:
  const std::string& NameOf(size_t column) const { return schema_.fields[column].name; }
  const ColumnType& TypeOf(size_t column) const { return schema_.fields[column].type; }
  bool Has(Role role) const { return std::ranges::count(roles_, std::optional(role)) > 0; }

  // Whether names and guesses may still fill it.
  bool IsOpen(Role role) const {
    const bool elsewhere = (role == Role::kLabel && !request_.has_labels) ||
                           (IsSplitRole(role) && earlier_.have_splits);
    return !Has(role) && !elsewhere && !declined_.contains(role);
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
    if (role == Role::kIgnored) return edges_;
    return edges_ || role == Role::kId || !earlier_.any_about_nodes;
  }

  void BindChosen(Role role, const std::vector<std::string>& choices) {
    // The tables need not agree on the name of the id.
    if (role != Role::kId || choices == std::vector<std::string>{"none"}) declined_.insert(role);
    for (const std::string& choice : choices) {
      std::vector<size_t> found = ColumnsNamed(schema_, choice);
      if (found.empty() && TakesNumbers(role)) found = ColumnsNumbered(schema_, choice);
      if (!found.empty()) bound_.matched_choices.insert(ChoiceText(role, choice));
      for (const size_t column : found) Choose(role, column);
      if (found.empty() && (role == Role::kSource || role == Role::kTarget)) {
        schema_.Refuse(0, kRoleFlags[role], " ", Quoted(choice), " matches none of the ",
                       roles_.size(), " columns");
      }
    }
  }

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
      const NameMeaning meaning = MeaningOf(NameOf(column), request_.kind);
      const Role role = meaning.role;
      if (meaning.strength != strength || IsFeatureRole(role) || !IsOpen(role)) continue;
      if (strength == kPossibleName && !SuitsPossibleName(role, TypeOf(column), column)) continue;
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

  // The source and the target are the first columns that have no other use.
  void GuessEnds() {
    std::vector<Role> lacking{Role::kSource, Role::kTarget};
    std::erase_if(lacking, [&](Role role) { return Has(role); });
    if (Unbound().size() > lacking.size()) IgnoreRowNumbers();
    for (const Role role : lacking) {
      const std::vector<size_t> unbound = Unbound();
      if (unbound.empty()) {
        schema_.Refuse(0,
                       "an edge needs two columns, a source and a target; name them with "
                       "--source-column and --target-column, or give the --separator");
      }
      const ColumnType& type = TypeOf(unbound[0]);
      const bool fractions = type.kind == ValueKind::kNumber && type.mark != Decimal::kDetect;
      if (fractions || type.kind == ValueKind::kList) {
        schema_.Refuse(unbound[0], "these do not look like ids; name the ids' column with ",
                       kRoleFlags[role]);
      }
      roles_[unbound[0]] = role;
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

  // A node table is expected to start with ids. Features and labels often have none.
  bool StartsWithIds() const {
    const ColumnType& type = TypeOf(0);
    const bool alone = roles_.size() == 1;
    const bool idlike = type.kind == ValueKind::kText || (type.distinct && type.all_digits);
    if (request_.kind == TableKind::kNodes) {
      const bool integers =
          type.kind == ValueKind::kInteger && (type.all_digits || !schema_.has_header);
      return idlike || integers || alone;
    }
    const bool id_and_label =
        request_.kind == TableKind::kLabels && roles_.size() == 2 && !type.binary;
    return !alone && (idlike || id_and_label);
  }

  void GuessId() {
    if (IsOpen(Role::kId) && !roles_[0] && StartsWithIds()) roles_[0] = Role::kId;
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

  // Numbers that have no other use are features, and anything else is kept as text.
  Role RemainingRole(size_t column) const {
    const Role feature = edges_ ? Role::kEdgeFeature : Role::kFeature;
    const bool open = (edges_ || request_.has_features) && !declined_.contains(feature);
    const bool numeric = TypeOf(column).numeric() || request_.for_edges;
    // A label or a split is never an input, even where another column has taken its place.
    const std::string& name = NameOf(column);
    const NameMeaning meaning = MeaningOf(name, TableKind::kNodes);
    const bool reserved = meaning.strength == kUsualName &&
                          (meaning.role == Role::kLabel || IsSplitRole(meaning.role));
    const bool time = MeaningOf(name, TableKind::kEdges).role == Role::kTime && name.size() > 2;
    return open && numeric && !reserved && !time ? feature : Role::kKept;
  }

  const Schema& schema_;
  const TableRequest& request_;
  const EarlierTables& earlier_;
  bool edges_;
  std::vector<std::optional<Role>> roles_;  // So far.
  std::set<Role> declined_;                 // A flag has spoken for these.
  BoundRoles bound_;
};

}  // namespace

bool BoundRoles::Has(Role role) const {
  return std::ranges::count(columns, role, &Binding::role) > 0;
}

BoundRoles BindRoles(const Schema& schema, const TableRequest& request,
                     const EarlierTables& earlier) {
  if (!schema.declares_roles) {
    Require(!schema.fields.empty(), schema.name, " has no columns");
    return RoleBinder(schema, request, earlier).Run();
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

std::string DescribeRoles(const Schema& schema, std::span<const Binding> bindings) {
  static constexpr EnumNames<Role, 18> kUses{
      {"source", "target", "weight", "type", "time", "removal time", "features", "id", "label",
       "split", "train mask", "val mask", "test mask", "sampling weight", "type", "features",
       "ignored", "kept as text, not an input"}};
  constexpr size_t kMostListed = 6;
  std::map<Role, std::vector<std::string>> by_role;
  for (size_t column = 0; column < bindings.size(); ++column) {
    const Field& field = schema.fields[column];
    if (field.name.empty() && field.type.empty) continue;
    by_role[bindings[column].role].push_back(field.name.empty() ? schema.Describe(column)
                                                                : Quoted(field.name));
  }
  std::vector<std::string> parts;
  for (const auto& [role, names] : by_role) {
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
