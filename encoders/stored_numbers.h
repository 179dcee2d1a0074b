#pragma once

#include <cstdint>
#include <span>

#include "base/fail.h"

namespace gannet::internal {

// Reads back the numbers that an encoder saved, one after another.
class StoredNumbers {
 public:
  explicit StoredNumbers(std::span<const double> numbers) : left_(numbers) {}

  double Next() {
    Require(!left_.empty(), "an encoder's tensor is too short");
    const double number = left_.front();
    left_ = left_.subspan(1);
    return number;
  }

  // A number that was saved as a count or a key.
  int64_t NextWhole() {
    const double number = Next();
    Require(number >= 0 && number < 0x1p53, "an encoder's tensor has ", number, " as a count");
    return static_cast<int64_t>(number);
  }

 private:
  std::span<const double> left_;
};

}  // namespace gannet::internal
