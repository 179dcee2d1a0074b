#pragma once

#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// Delimited text, with any separator. A file that no other format recognises is taken for this.
extern const TableFormat kCsvFormat;

}  // namespace gannet::internal
