#pragma once

#include <string_view>

#include "columnar/plugin_interface.h"

namespace gannet::internal {

// Each loads its plug-in when first called, for good. If that fails, it throws kFailedPrecondition
// with a message that starts with `need`, such as "x.parquet is a Parquet file".
const ArrowPlugin& LoadArrowPlugin(std::string_view need);
const S3Plugin& LoadS3Plugin(std::string_view need);

}  // namespace gannet::internal
