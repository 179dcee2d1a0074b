#pragma once

#include <string_view>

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

}  // namespace gannet::internal
