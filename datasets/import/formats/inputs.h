#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "datasets/import/staging/staged_graph.h"
#include "datasets/import/table/role_binding.h"

// One reader for each family of formats.
namespace gannet::internal {

// Delimited text.
void ReadTextTable(const TableRequest& request, Intake& intake);

// A .npy file, or a SciPy sparse matrix in a .npz file.
bool IsNumpy(const InputFile& file, Intake& intake);
void ReadNumpyTable(const TableRequest& request, Intake& intake);
// The members of .npz files.
void ReadNpzGraph(const std::vector<InputFile>& members, Intake& intake);

// Nothing if it is in none of DeepGNN's formats.
std::optional<Format> DetectDeepGnn(const InputFile& file, Intake& intake);
void ReadDeepGnn(const std::vector<InputFile>& files, Format format, Intake& intake);

// What the options name: tables, or files that describe themselves.
struct Inputs {
  std::vector<InputFile> files;
  std::array<std::vector<InputFile>, 4> tables;  // By TableKind.
};
Inputs ListInputs(const ImportOptions& options, Unpacker& unpacker);
// Reads them twice if it turns out that nodes have names.
std::unique_ptr<Intake> ReadInputs(const Inputs& inputs, const ImportOptions& options,
                                   Scratch& scratch, Unpacker& unpacker);

}  // namespace gannet::internal
