#pragma once

#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// The edge lists of the KONECT collection, whose names start with "out.".
extern const TableFormat kKonectFormat;

}  // namespace gannet::internal
