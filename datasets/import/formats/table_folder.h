#pragma once

#include <optional>

#include "datasets/import/formats/table_formats.h"

// A folder of tables, each of which says what it holds by its name or by its columns.
namespace gannet::internal {

std::optional<TableKind> KindByName(const InputFile& file);
bool HasEdgeFile(const FileList& files);

// Throws unless the names and the columns leave no doubt.
void ReadTableFolder(const FileList& files, TableLoader& loader);

}  // namespace gannet::internal
