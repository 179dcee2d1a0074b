#pragma once

#include "columnar/plugin_interface.h"

namespace gannet::internal {

std::unique_ptr<ParquetWriter> NewParquetWriter(const std::string& name, const Row& model,
                                                ByteSink sink);

}  // namespace gannet::internal
