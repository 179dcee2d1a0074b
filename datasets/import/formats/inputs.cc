#include "datasets/import/formats/inputs.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "datasets/import/formats/csv/csv_table.h"
#include "datasets/import/formats/dataset_layouts.h"
#include "datasets/import/formats/deepgnn/deepgnn.h"
#include "datasets/import/formats/given_tables.h"
#include "datasets/import/formats/numpy/npz_graph.h"
#include "datasets/import/formats/table_folder.h"

namespace gannet::internal {
namespace {

// A Planetoid or LINQS dataset may share its folder, so one of its files, or their stem, picks it.
FileList WithSiblings(const std::filesystem::path& path, Unpacker& unpacker) {
  const std::string name = path.filename();
  std::error_code ignored;
  const bool linqs = path.extension() == ".content" || path.extension() == ".cites";
  if ((!name.starts_with("ind.") && !linqs) || is_directory(path, ignored)) {
    return unpacker.List(path);
  }
  const std::string stem = linqs ? path.stem().string() : name.substr(0, name.find('.', 4));
  FileList files;
  for (const char* ending : {".content", ".cites", ".x", ".y", ".tx", ".ty", ".allx", ".ally",
                             ".graph", ".test.index"}) {
    const std::filesystem::path sibling = path.parent_path() / (stem + ending);
    if (exists(sibling, ignored)) files.push_back(unpacker.List(sibling)[0]);
  }
  return files.size() > 1 ? files : unpacker.List(path);
}

void ReadEdgeList(const FileList& parts, TableLoader& loader) {
  ReadTables({{TableKind::kEdges, parts}}, loader);
}

// The arrays in .npy and .npz files, if their own names say what they are. Otherwise empty: the
// arrays of every SciPy matrix have the same names, so there the file's name has to tell.
FileList ArraysOfOneGraph(const FileList& files, Unpacker& unpacker) {
  if (!std::ranges::all_of(files, IsArrayFile)) return {};
  FileList arrays;
  std::set<std::string> names;
  for (const InputFile& file : files) {
    for (InputFile& array : ExpandArchives({file}, unpacker)) {
      if (files.size() == 1 && array.name == file.name) return {};
      const bool sparse_features = files.size() > 1 && array.Leaf() == "format.npy" &&
                                   KindByName(file) == TableKind::kFeatures;
      if (sparse_features || !names.insert(array.Leaf()).second) return {};
      arrays.push_back(std::move(array));
    }
  }
  return arrays;
}

void ReadSelfDescribing(const FileList& files, TableLoader& loader) {
  const ImportContext& context = loader.context();
  const Format format = context.options.format;
  if (format == Format::kEdges) return ReadEdgeList(files, loader);
  if (format != Format::kDetect) return ReadDeepGnn(files, format, context, loader.graph());
  if (TryPlanetoid(files, loader) || TryLinqs(files, loader) || TryOgb(files, loader)) return;

  const bool single = files.size() == 1;
  if (const FileList arrays = ArraysOfOneGraph(files, context.unpacker); !arrays.empty()) {
    return ReadNpzGraph(arrays, loader);
  }
  const bool text = !IsArrayFile(files[0]) && &TableFormatOf(files[0], context) == &kCsvFormat;
  if (text && (single || !HasEdgeFile(files))) {
    if (const std::optional<Format> found = DetectDeepGnn(files[0], context)) {
      return ReadDeepGnn(files, *found, context, loader.graph());
    }
  }
  if (single) return ReadEdgeList(files, loader);
  ReadTableFolder(files, loader);
}

}  // namespace

Inputs ListInputs(const ImportOptions& options, Unpacker& unpacker) {
  Inputs inputs;
  if (!options.path.empty()) inputs.files = WithSiblings(options.path, unpacker);
  if (inputs.files.size() == 1) inputs.files = ExpandArchives(inputs.files, unpacker);
  for (InputFile& file : inputs.files) file.encoding = options.text[0].encoding;
  inputs.tables = ListGivenTables(options, unpacker);
  return inputs;
}

void ReadInputs(const Inputs& inputs, TableLoader& loader) {
  if (inputs.files.empty()) return ReadTables(inputs.tables, loader);
  const bool detect = loader.context().options.format == Format::kDetect;
  if (detect && TryDgl(inputs.files, loader)) return;
  const FileList files = DataFiles(inputs.files);
  Require(!files.empty(), "there is no data beside ", inputs.files[0].name);
  ReadSelfDescribing(files, loader);
}

}  // namespace gannet::internal
