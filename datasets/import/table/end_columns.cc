#include "datasets/import/table/end_columns.h"

#include <algorithm>

#include "datasets/import/table/end_names.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

bool Lacks(const PartialRoles& roles, Role role) {
  return std::ranges::count(roles, std::optional(role)) == 0;
}

bool CouldBeIds(const ColumnType& type) {
  const bool fractions =
      type.kind == ValueKind::kNumber && type.mark != Decimal::kDetect && !type.all_integers;
  return !fractions && type.kind != ValueKind::kList && type.kind != ValueKind::kSet;
}

// The columns without a role that could hold ids, and of which `wanted` is true.
template <class Predicate>
std::vector<size_t> EndCandidates(const Schema& schema, const PartialRoles& roles,
                                  const Predicate& wanted) {
  std::vector<size_t> found;
  for (size_t column = 0; column < roles.size(); ++column) {
    const Field& field = schema.fields[column];
    const bool usable =
        !roles[column] && CouldBeIds(field.type) && field.type.kind != ValueKind::kDate;
    if (usable && wanted(field)) found.push_back(column);
  }
  return found;
}

// Only a pair such as orig_acct and bene_acct counts, not start_year and end_year behind two ids.
void BindEndsByWords(const Schema& schema, PartialRoles& roles) {
  const auto named = [&](Role role) {
    return EndCandidates(schema, roles,
                         [&](const Field& field) { return EndNamedBy(field.name) == role; });
  };
  const std::vector<size_t> sources = named(Role::kSource);
  const std::vector<size_t> targets = named(Role::kTarget);
  if (sources.empty() || targets.empty()) return;
  const size_t earlier = std::min(sources[0], targets[0]);
  const std::vector<size_t> all = EndCandidates(schema, roles, [](const Field&) { return true; });
  const bool after_own_id = all[1] == earlier && schema.fields[all[0]].type.distinct;
  if (all[0] != earlier && !after_own_id) return;
  roles[sources[0]] = Role::kSource;
  roles[targets[0]] = Role::kTarget;
}

bool NumbersRows(const std::string& name) {
  const std::vector<std::string> words = WordsOf(name);
  return NamesCodes(name) ||
         (!words.empty() &&
          IsListed(words.back(), " no nr num number row edge event transaction txn tx "));
}

// In "order_id,buyer,seller", the first column numbers the rows.
void RefuseLeadingEdgeId(const Schema& schema, const PartialRoles& roles) {
  const std::vector<size_t> all = EndCandidates(schema, roles, [](const Field&) { return true; });
  if (all.size() < 3 || !schema.has_header) return;
  const Field& first = schema.fields[all[0]];
  const Field& second = schema.fields[all[1]];
  const Field& third = schema.fields[all[2]];
  if (!first.type.distinct || second.type.kind != third.type.kind) return;
  if (!NumbersRows(first.name) || NamesCodes(second.name) != NamesCodes(third.name)) return;
  // Some names settle that the first two belong together.
  const bool alike = !StemOf(first.name).empty() && StemOf(first.name) == StemOf(second.name);
  const bool pair = KindsOfEnds(first.name, second.name) == EndKinds::kTwo &&
                    KindsOfEnds(second.name, third.name) == EndKinds::kUnknown;
  if (alike || pair) return;
  schema.Refuse(all[0], "it has no repeats, and could be the edge's own id or its source; pass ",
                "--source-column ", all[1] + 1, " --target-column ", all[2] + 1,
                " if it is the edge's id, or --source-column ", all[0] + 1, " --target-column ",
                all[1] + 1, " if it is the source");
}

}  // namespace

void BindEndsByType(const Schema& schema, const Relation& relation, PartialRoles& roles) {
  if (relation.source == relation.target) return;
  for (const Role role : {Role::kSource, Role::kTarget}) {
    const std::string type = StemOf(role == Role::kSource ? relation.source : relation.target);
    const std::vector<size_t> found = EndCandidates(schema, roles, [&](const Field& field) {
      return !type.empty() && StemOf(field.name) == type;
    });
    if (Lacks(roles, role) && !found.empty()) roles[found[0]] = role;
  }
}

void GuessEnds(const Schema& schema, PartialRoles& roles) {
  const auto lacks_both = [&] {
    return Lacks(roles, Role::kSource) && Lacks(roles, Role::kTarget);
  };
  if (lacks_both()) BindEndsByWords(schema, roles);
  if (lacks_both()) RefuseLeadingEdgeId(schema, roles);
  for (const Role role : {Role::kSource, Role::kTarget}) {
    if (!Lacks(roles, role)) continue;
    const size_t column = std::ranges::find(roles, std::optional<Role>()) - roles.begin();
    if (column == roles.size()) {
      schema.Refuse(0,
                    "an edge needs two columns, a source and a target; name them with "
                    "--source-column and --target-column, or give the --separator");
    }
    if (!CouldBeIds(schema.fields[column].type)) {
      schema.Refuse(column, "these do not look like ids; name the ids' column with ",
                    kRoleFlags[role]);
    }
    roles[column] = role;
  }
}

}  // namespace gannet::internal
