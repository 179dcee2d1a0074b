#pragma once

#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// Matrix Market's coordinate form, as edges or as sparse features.
extern const TableFormat kMatrixMarketFormat;

}  // namespace gannet::internal
