#pragma once

#include <optional>
#include <string>
#include <vector>

#include "datasets/import/formats/file_list.h"
#include "datasets/import/staging/table_loader.h"

namespace gannet::internal {

// One table as it was given. Only `kind` and `files` have to be set.
struct GivenTable {
  TableKind kind;
  FileList files;  // Its parts.
  std::string node_type;
  std::optional<Relation> relation;
  // What a dataset's own description says. The flags outrank both.
  TextOptions text;
  ColumnChoices choices;
};
using GivenTables = std::vector<GivenTable>;

// The first format that recognises the file, which at worst is kCsvFormat.
const TableFormat& TableFormatOf(const InputFile& file, const ImportContext& context);

// Stages the tables, which may come in any order. Each may have a format of its own.
void ReadTables(const GivenTables& tables, TableLoader& loader);

}  // namespace gannet::internal
