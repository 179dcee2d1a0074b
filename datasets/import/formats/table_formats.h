#pragma once

#include <array>

#include "datasets/import/formats/file_list.h"
#include "datasets/import/staging/table_loader.h"

namespace gannet::internal {

// The parts of each table, by TableKind.
using TableFiles = std::array<FileList, 4>;

// The first format that recognises the file, which at worst is kCsvFormat.
const TableFormat& TableFormatOf(const InputFile& file, const ImportContext& context);

// Each table may have a format of its own.
void ReadTables(const TableFiles& tables, TableLoader& loader);

}  // namespace gannet::internal
