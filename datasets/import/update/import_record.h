#pragma once

#include <set>
#include <string>

#include "datasets/import/options.h"

namespace gannet::internal {

// What a stored graph keeps of its import, so that an update reads its tables in the same way.
// docs/format.md specifies it.
struct ImportRecord {
  // Only those that say what the data means are kept, and none that describes a file's layout.
  ImportOptions flags;
  // Their nodes are those that edges name. In a graph without several types, the type is "".
  std::set<std::string> types_without_table;
  bool drawn_splits = true;  // Otherwise the input gave them.
};

std::string EncodeImportRecord(const ImportRecord& record);
// Throws kFailedPrecondition.
ImportRecord DecodeImportRecord(const std::string& text);

// The given options, with the earlier flags in place of those that were left at their defaults.
ImportOptions WithEarlierFlags(ImportOptions given, const ImportOptions& earlier);

}  // namespace gannet::internal
