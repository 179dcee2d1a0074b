#include "base/memory_limit.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iomanip>

#include "base/fail.h"

namespace gannet::internal {

int64_t MemoryLimit() {
  auto least = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) least = std::min<uint64_t>(least, limit.rlim_cur);
  }
  uint64_t container = 0;
  if (std::ifstream("/sys/fs/cgroup/memory.max") >> container) least = std::min(least, container);
  return static_cast<int64_t>(least);
}

std::string DescribeBytes(double bytes) {
  return Text(std::fixed, std::setprecision(1), bytes / 1e9, " GB");
}

}  // namespace gannet::internal
