#pragma once

#include <string>
#include <string_view>

#include "columnar/column_values.h"

namespace gannet::internal {

// A cell as pandas writes it in CSV, such as 7, 7.0, 1e-05, True or 2024-12-31 23:59:00. It is
// empty for a null or a NaN. The result may point into `buffer`.
std::string_view CellText(const Cells& cells, size_t cell, std::string& buffer);

}  // namespace gannet::internal
