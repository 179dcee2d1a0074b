#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "datasets/import/io/input_file.h"

// Picks files out of a folder or an archive. A name here is an InputFile::Leaf.
namespace gannet::internal {

using FileList = std::vector<InputFile>;

FileList FilesWhere(const FileList& files, const std::function<bool(const InputFile&)>& wanted);
FileList FilesNamed(const FileList& files, std::string_view name);
FileList FilesEndingIn(const FileList& files, std::string_view ending);

// The one file of a list that is not empty. Several would be of several datasets, and are refused.
InputFile OnlyFile(const FileList& files);
// The same for a list that may be empty, which is refused too: `beside` needs `what` beside it.
InputFile OnlyFile(const FileList& files, std::string_view what, const InputFile& beside);

// Leaves out files such as a README, unless there is only one file.
FileList DataFiles(const FileList& files);

// Whether its name ends in .npy or .npz.
bool IsArrayFile(const InputFile& file);

// The files, with each archive replaced by its members.
FileList ExpandArchives(const FileList& files, Unpacker& unpacker);

}  // namespace gannet::internal
