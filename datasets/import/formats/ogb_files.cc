// An Open Graph Benchmark node dataset. raw/ has CSV files without headers or ids, or else
// data.npz, and split/NAME/ lists the nodes of each split.

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/csv/csv_table.h"
#include "datasets/import/formats/dataset_layouts.h"
#include "datasets/import/formats/numpy/npz_graph.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

std::filesystem::path FolderOf(const InputFile& file) {
  return std::filesystem::path(file.name).parent_path();
}

TableRequest OgbRequest(TableKind kind, const InputFile& file) {
  TableRequest request{
      .kind = kind,
      .files = {file},
      .text = {.separator = ',',
               .header = false,
               .comments = "",
               .skip_lines = 0,
               .decimal = Decimal::kPoint},
      .choices = {{Role::kId, {"none"}},
                  {Role::kLabel, {kind == TableKind::kLabels ? "1-last" : "none"}}}};
  if (kind == TableKind::kFeatures) request.choices[Role::kFeature] = {"1-last"};
  return request;
}

void CheckOgbNodeCount(const InputFile& file, TableLoader& loader) {
  const std::string count(Trim(HeadOf(file, loader.context().unpacker)));
  const StagedNodes* table = loader.graph().DefiningTable();
  if (table == nullptr) return;
  Require(count == Text(table->log.size()), file.name, " says that there are ", Printable(count),
          " nodes, but the tables beside it have ", table->log.size(), " rows");
}

void ReadOgbTables(const FileList& files, const InputFile& node_count, TableLoader& loader) {
  const auto has = [&](const char* leaf) { return !FilesNamed(files, leaf).empty(); };
  const auto request = [&](TableKind kind, const char* leaf) {
    return OgbRequest(kind, OnlyFile(FilesNamed(files, leaf), leaf, node_count));
  };
  if (has("node-feat.csv")) loader.Load(kCsvFormat, request(TableKind::kFeatures, "node-feat.csv"));
  if (has("node-label.csv")) loader.Load(kCsvFormat, request(TableKind::kLabels, "node-label.csv"));
  CheckOgbNodeCount(node_count, loader);
  loader.Load(kCsvFormat, request(TableKind::kEdges, "edge.csv"));
  if (!has("edge-feat.csv")) return;

  TableRequest edge_features = request(TableKind::kFeatures, "edge-feat.csv");
  edge_features.for_edges = true;
  loader.Load(kCsvFormat, edge_features);
  const uint64_t rows = loader.graph().edge_tables().back().rows;
  const uint64_t edges = loader.graph().edges().size();
  Require(rows == edges, "edge-feat.csv has ", Counted(rows, "row"), ", and edge.csv has ", edges);
}

void ReadOgbArrays(const FileList& files, TableLoader& loader) {
  const FileList archives = FilesWhere(files, [](const InputFile& file) {
    return file.Leaf() == "data.npz" || file.Leaf() == "node-label.npz";
  });
  ReadNpzGraph(ExpandArchives(archives, loader.context().unpacker), loader);
}

void ReadOgbSplit(const FileList& files, TableLoader& loader) {
  const FileList trains = FilesNamed(files, "train.csv");
  if (trains.empty()) return;
  const int64_t index = loader.context().options.split_index;
  Require(index < std::ssize(trains), "there ", trains.size() == 1 ? "is " : "are ",
          Counted(trains.size(), "split"), ", so --split-index must be below that");
  const InputFile& train = trains[index];
  const FileList beside =
      FilesWhere(files, [&](const InputFile& file) { return FolderOf(file) == FolderOf(train); });
  int split = 0;
  for (const char* leaf : {"train.csv", "valid.csv", "test.csv"}) {
    loader.Load(kCsvFormat, {.kind = TableKind::kLabels,
                             .files = {OnlyFile(FilesNamed(beside, leaf), leaf, train)},
                             .text = {.separator = ',', .header = false},
                             .choices = {{Role::kId, {"1"}}},
                             .split = split++});
  }
}

// OGB's loader adds the reverse of each edge for these two, and nothing in their files says so.
// They are known by their names, or in a folder that was renamed by the names of their splits.
bool ListsEachEdgeOnce(const FileList& files, const InputFile& in_raw) {
  static const std::set<std::string> kDatasets{"products", "ogbn-products", "ogbn_products",
                                               "proteins", "ogbn-proteins", "ogbn_proteins"};
  const std::filesystem::path raw = std::filesystem::absolute(FolderOf(in_raw)).lexically_normal();
  // An archive stands for a folder, as in products.tar.gz/raw.
  const std::string folder = absl::AsciiStrToLower(raw.parent_path().filename().string());
  if (kDatasets.contains(folder.substr(0, folder.find('.')))) return true;
  return std::ranges::any_of(FilesNamed(files, "train.csv"), [&](const InputFile& train) {
    const std::filesystem::path split = FolderOf(train).filename();
    return split == "sales_ranking" ||
           (split == "species" && !FilesNamed(files, "node_species.csv").empty());
  });
}

}  // namespace

bool TryOgb(const FileList& files, TableLoader& loader) {
  const FileList raw =
      FilesWhere(files, [](const InputFile& file) { return FolderOf(file).filename() == "raw"; });
  const FileList counts = FilesNamed(raw, "num-node-list.csv");
  const FileList arrays = FilesNamed(raw, "data.npz");
  if (counts.empty() && arrays.empty()) return false;
  const InputFile first = OnlyFile(counts.empty() ? arrays : counts);
  Require(FilesNamed(files, "triplet-type-list.csv").empty() &&
              FilesNamed(files, "graph-label.csv").empty(),
          first.name,
          " is of a heterogeneous or many-graph OGB dataset; import its tables with --edges and "
          "--nodes");
  loader.graph().conventions().rows_in_order = true;
  if (ListsEachEdgeOnce(files, first)) {
    loader.graph().conventions().undirected = true;
    loader.context().summary.Note(
        "the reverse of each edge was added, as OGB does for ogbn-products and ogbn-proteins");
  }
  if (counts.empty()) {
    ReadOgbArrays(files, loader);
  } else {
    ReadOgbTables(files, first, loader);
  }
  ReadOgbSplit(files, loader);
  return true;
}

}  // namespace gannet::internal
