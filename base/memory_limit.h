#pragma once

#include <cstdint>
#include <string>

namespace gannet::internal {

// In bytes: the least of the machine's memory, the container's limit and the shell's.
int64_t MemoryLimit();

// Such as "1.5 GB".
std::string DescribeBytes(double bytes);

inline std::string DescribeMemoryLimit() {
  return "this process may use " + DescribeBytes(static_cast<double>(MemoryLimit()));
}

}  // namespace gannet::internal
