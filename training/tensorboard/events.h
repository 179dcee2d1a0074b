#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

// The bytes of a TensorBoard event file: a header, and then records. Times are seconds since 1970.
// This is a library of its own, because LibTorch's headers include those of another Protobuf.
namespace gannet::internal {

using Scalars = std::vector<std::pair<std::string, double>>;  // By tag.

std::string EventFileHeader(double time);
std::string ScalarsRecord(double time, int64_t step, const Scalars& scalars);

}  // namespace gannet::internal
