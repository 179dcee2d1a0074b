#pragma once

#include <string>

#include "gannet/error.h"

namespace gannet::internal {

// Training met a number that is not finite, so its state is not worth saving.
class Overflow : public Error {
 public:
  explicit Overflow(const std::string& message) : Error(ErrorCode::kFailedPrecondition, message) {}
};

// The same, in a model whose numbers were too large before it had learned anything. Then the cause
// is its inputs or its shape, and not the learning rate.
class UnstableModel : public Overflow {
 public:
  using Overflow::Overflow;
};

}  // namespace gannet::internal
