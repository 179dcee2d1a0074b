#include "datasets/import/formats/file_list.h"

#include <algorithm>
#include <iterator>

#include "base/fail.h"

namespace gannet::internal {

FileList FilesWhere(const FileList& files, const std::function<bool(const InputFile&)>& wanted) {
  FileList found;
  std::ranges::copy_if(files, std::back_inserter(found), wanted);
  return found;
}

FileList FilesNamed(const FileList& files, std::string_view name) {
  return FilesWhere(files, [&](const InputFile& file) { return file.Leaf() == name; });
}

FileList FilesEndingIn(const FileList& files, std::string_view ending) {
  return FilesWhere(files, [&](const InputFile& file) { return file.Leaf().ends_with(ending); });
}

InputFile OnlyFile(const FileList& files) {
  Require(files.size() == 1, "there is more than one dataset: ", files[0].name, " and ",
          files.back().name, "; give the path of one of them");
  return files[0];
}

InputFile OnlyFile(const FileList& files, std::string_view what, const InputFile& beside) {
  Require(!files.empty(), beside.name, " needs ", what, " beside it");
  return OnlyFile(files);
}

FileList DataFiles(const FileList& files) {
  if (files.size() == 1) return files;
  return FilesWhere(files, [](const InputFile& file) {
    const std::string leaf = file.Leaf();
    return !leaf.starts_with("readme") && !leaf.starts_with("license") &&
           !leaf.starts_with("meta.") && !leaf.ends_with(".md");
  });
}

bool IsArrayFile(const InputFile& file) {
  return file.Leaf().ends_with(".npy") || file.Leaf().ends_with(".npz");
}

FileList ExpandArchives(const FileList& files, Unpacker& unpacker) {
  FileList all;
  for (const InputFile& file : files) {
    for (InputFile& member : unpacker.Members(file)) {
      Require(!member.name.ends_with("/xl/workbook.xml") && !member.name.ends_with("/content.xml"),
              file.name, " is a spreadsheet; save each sheet as CSV first");
      member.encoding = file.encoding;
      all.push_back(std::move(member));
    }
  }
  return all;
}

}  // namespace gannet::internal
