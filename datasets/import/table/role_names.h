#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/options.h"

namespace gannet::internal {

// How strongly a name points to a role.
inline constexpr int kUsualName = 2;
inline constexpr int kPossibleName = 1;  // It may mean something else.

// What a column's name says about its use.
struct NameMeaning {
  Role role = Role::kKept;
  int strength = 0;  // 0 for an unknown name.
};
NameMeaning MeaningOf(std::string_view name, TableKind table);

// In lower case: "page", "id" and "2" for "pageID_2".
std::vector<std::string> WordsOf(std::string_view name);
// `list` has a space on each side of each word.
bool IsListed(std::string_view word, std::string_view list);

// Whether numbers under this name stand for something else, as in page_id or zip_code.
bool NamesCodes(std::string_view name);

}  // namespace gannet::internal
