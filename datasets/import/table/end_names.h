#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "datasets/import/options.h"

// What the names of an edge table's two columns of ids say about the nodes.
namespace gannet::internal {

// The thing that a name is about: "user" for user_id, userId, users and user_b.
std::string StemOf(std::string_view name);

// kSource for a name such as orig_acct, kTarget for one such as bene_acct, and otherwise kKept.
Role EndNamedBy(std::string_view name);

enum class EndKinds : uint8_t {
  kOne,  // Such as user and friend.
  kTwo,  // Such as user and item, each of which may count from 1.
  kUnknown,
};
EndKinds KindsOfEnds(std::string_view source, std::string_view target);

}  // namespace gannet::internal
