#pragma once

#include <memory>

#include "datasets/import/table/table_source.h"

// Features as one JSON object, with a member for each node: {"7": [3, 9]} lists the features that
// are 1, {"7": {"3": 0.5}} gives their values, and {"7": [0.5, 1.5]} is a dense vector.
namespace gannet::internal {

bool StartsAsJsonObject(const InputFile& file, Unpacker& unpacker);

// Throws where lists could be indices or vectors, and --sparse-features does not say which.
std::unique_ptr<TableSource> OpenJsonFeatures(const TableRequest& request,
                                              const ImportContext& context);

}  // namespace gannet::internal
