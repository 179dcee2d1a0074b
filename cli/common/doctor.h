#pragma once

#include <vector>

#include "training/doctor/library_versions.h"

namespace gannet::cli {

// Prints what it finds of Gannet and gRPC, then the findings given. Throws if any is a problem.
void Doctor(const std::vector<internal::Finding>& more);

}  // namespace gannet::cli
