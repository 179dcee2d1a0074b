#pragma once

#include <string_view>

#include "datasets/import/options.h"

namespace gannet::internal {

// What a column's name says about its use.
struct NameMeaning {
  Role role = Role::kKept;
  int strength = 0;  // 2 for a usual name, 1 for one that may mean something else, 0 for unknown.
};
NameMeaning MeaningOf(std::string_view name, TableKind table);

constexpr bool IsEdgeRole(Role role) { return role <= Role::kEdgeFeature; }

}  // namespace gannet::internal
