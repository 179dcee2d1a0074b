#pragma once

#include "datasets/import/formats/table_formats.h"

namespace gannet::internal {

// What the options name: files that describe themselves, or else tables.
struct Inputs {
  FileList files;
  GivenTables tables;
};

Inputs ListInputs(const ImportOptions& options, Unpacker& unpacker);

// Recognises the files' formats, and stages the files in the loader's graph. Throws NeedNames.
void ReadInputs(const Inputs& inputs, TableLoader& loader);

}  // namespace gannet::internal
