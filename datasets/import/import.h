#pragma once

#include <filesystem>

#include "datasets/import/options.h"
#include "datasets/import/summary.h"

// An import runs through the folders here:
//
//   io/        opens files, archives and pipes, and cuts them into chunks for several threads.
//   formats/   recognises the files. A table format presents them as a TableSource.
//   table/     defines that typed table, and binds a role to each of its columns.
//   staging/   turns rows into nodes and edges, and keeps those in temporary files.
//   assemble/  joins what was staged into a stored graph.
//   update/    joins it with an older stored graph instead, for --base.
namespace gannet::internal {

struct Inputs;
class Scratch;
class Unpacker;

// Reads a user's files into a stored graph. A fault in them is never kInvalidArgument, which is
// kept for wrong options.
Summary Import(const ImportOptions& options);

// The same for files that are already listed, and may be in memory. It does not check the options,
// and a fault in the files may be kInvalidArgument.
Summary ImportInputs(const Inputs& inputs, const ImportOptions& options, Scratch& scratch,
                     Unpacker& unpacker, const std::filesystem::path& folder);

}  // namespace gannet::internal
