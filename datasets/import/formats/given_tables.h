#pragma once

#include "datasets/import/formats/table_formats.h"

namespace gannet::internal {

// The tables that --edges, --nodes, --features and --labels name, each as FILE, TYPE=FILE or
// SOURCE:RELATION:TARGET=FILE. The files of one flag and one type are the parts of one table.
GivenTables ListGivenTables(const ImportOptions& options, Unpacker& unpacker);
// The same for the values of one flag.
GivenTables ListTables(TableKind kind, const std::vector<std::filesystem::path>& paths,
                       const ImportOptions& options, Unpacker& unpacker);

}  // namespace gannet::internal
