#include "datasets/import/formats/table_folder.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/fail.h"

namespace gannet::internal {
namespace {

std::optional<TableKind> KindByName(const InputFile& file) {
  const std::string leaf = file.Leaf();
  const auto says = [&](const char* word) { return leaf.find(word) != std::string::npos; };
  std::optional<TableKind> kind;
  if (says("node") || says("vertices")) kind = TableKind::kNodes;
  if (says("feat")) kind = TableKind::kFeatures;
  if (says("label") || says("target")) kind = TableKind::kLabels;
  if (!says("edge")) return kind;
  if (kind) return std::nullopt;  // Such as edge_features.csv.
  return TableKind::kEdges;
}

std::string LeafWithoutDigits(const InputFile& file) {
  std::string leaf = file.Leaf();
  std::erase_if(leaf, [](char c) { return absl::ascii_isdigit(c); });
  return leaf;
}

// Parts differ in their numbers, and only in those. Anything else may be tables of several types.
bool ArePartsOfOneTable(const FileList& files) {
  for (size_t i = 1; i < files.size(); ++i) {
    if (files[i].Leaf() == files[0].Leaf()) return false;
    if (LeafWithoutDigits(files[i]) != LeafWithoutDigits(files[0])) return false;
  }
  return true;
}

}  // namespace

bool HasEdgeFile(const FileList& files) {
  return std::ranges::any_of(
      files, [](const InputFile& file) { return KindByName(file) == TableKind::kEdges; });
}

void ReadTableFolder(const FileList& files, TableLoader& loader) {
  constexpr size_t kMostListed = 8;
  std::array<FileList, 4> tables;  // By TableKind.
  std::vector<std::string> names;
  std::vector<std::string> unread;
  for (const InputFile& file : files) {
    if (names.size() < kMostListed) names.push_back(file.name);
    if (const std::optional<TableKind> kind = KindByName(file)) {
      tables[static_cast<int>(*kind)].push_back(file);
    } else if (unread.size() < kMostListed) {
      unread.push_back(file.name);
    }
  }
  Require(HasEdgeFile(files) && std::ranges::all_of(tables, ArePartsOfOneTable),
          "cannot tell what ", Join(names), files.size() > names.size() ? " and others" : "",
          " are; name them with --edges, --nodes, --features and --labels");
  GivenTables given;
  for (size_t kind = 0; kind < tables.size(); ++kind) {
    if (!tables[kind].empty()) given.push_back({static_cast<TableKind>(kind), tables[kind]});
  }
  ReadTables(given, loader);
  if (!unread.empty()) loader.context().summary.Say("ignored", Join(unread));
}

}  // namespace gannet::internal
