#include "datasets/import/table/typed_header.h"

#include <absl/strings/ascii.h>

#include <map>

#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

std::optional<Role> RoleDeclaredBy(const std::string& word, TableKind table) {
  static const std::map<std::string, Role> kRoles{
      {"start_id", Role::kSource}, {"~from", Role::kSource}, {"end_id", Role::kTarget},
      {"~to", Role::kTarget},      {"type", Role::kType},    {"ignore", Role::kIgnored}};
  const bool edges = table == TableKind::kEdges;
  if (word == "id" || word == "~id") return edges ? Role::kIgnored : Role::kId;
  if (word == "label" || word == "~label") return edges ? Role::kType : Role::kNodeType;
  const auto found = kRoles.find(word);
  if (found == kRoles.end() || !IsRoleIn(found->second, table)) return std::nullopt;
  return found->second;
}

// False if the word is no type. The values show the rest well enough.
bool DeclareKind(std::string word, Field& field) {
  const bool several = word.ends_with("[]");
  if (several) word.resize(word.size() - 2);
  if (word == "token_seq" || (word == "string" && several)) {
    field.kind = ColumnKind::kSet;
  } else if (word == "token" || (word == "string" && field.type.numeric())) {
    field.kind = ColumnKind::kCategory;
  }
  return IsListed(word,
                  " token token_seq string char int integer long short byte float float_seq double "
                  "bool boolean date datetime localdatetime ");
}

}  // namespace

void ReadTypedHeader(Schema& schema, TableKind table) {
  std::map<Role, std::string> spaces;
  for (Field& field : schema.fields) {
    if (field.name.starts_with('~')) field.role = RoleDeclaredBy(field.name, table);
    const size_t colon = field.name.rfind(':');
    if (colon == std::string::npos) continue;
    const size_t open = std::min(field.name.find('(', colon), field.name.size());
    const std::string word = field.name.substr(colon + 1, open - colon - 1);
    // Only capitals declare a role, since "user:id" is a name like any other.
    if (word == absl::AsciiStrToUpper(word)) {
      field.role = RoleDeclaredBy(absl::AsciiStrToLower(word), table);
    }
    if (field.role && field.name.ends_with(')')) {
      spaces[*field.role] = field.name.substr(open + 1, field.name.size() - open - 2);
    }
    const bool declared = field.role || DeclareKind(absl::AsciiStrToLower(word), field);
    if (declared && colon > 0) field.name.resize(colon);
  }
  const std::string& source = spaces[Role::kSource];
  const std::string& target = spaces[Role::kTarget];
  if (!source.empty() && !target.empty() && source != target)
    schema.relation = {source, "", target};
}

}  // namespace gannet::internal
