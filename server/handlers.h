#pragma once

#include <span>

#include "protocol/codec.h"
#include "server/generations.h"

namespace gannet::internal {

// Turns a request's bytes into a reply's, from the local shards of the generation that it names.
// Throws Error for a request that is wrong or past a limit, and Cancelled. Thread-safe.
Bytes Answer(Generations& generations, Method method, std::span<const std::byte> bytes);

}  // namespace gannet::internal
