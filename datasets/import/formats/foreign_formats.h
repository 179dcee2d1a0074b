#pragma once

#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// GraphML, GEXF, GML and Pajek, which are text but not tables. Opening one throws, with a message
// that names the format and says how to convert it.
extern const TableFormat kForeignFormat;

}  // namespace gannet::internal
