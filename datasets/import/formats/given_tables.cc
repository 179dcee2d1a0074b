#include "datasets/import/formats/given_tables.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstring>

#include "base/fail.h"
#include "base/files.h"
#include "base/quoted.h"

namespace gannet::internal {
namespace {

// Takes the types off the front of `path`. A path that exists is a path, even with "=" in it, and
// so is one with a folder before its "=", such as s3://bucket/year=2024.
GivenTable TakeTypes(TableKind kind, std::string& path) {
  GivenTable table{kind};
  const size_t equals = path.find('=');
  if (equals == path.npos || path.find('/') < equals || Exists(path)) return table;
  const std::vector<std::string> types = absl::StrSplit(path.substr(0, equals), ':');
  const bool edges = kind == TableKind::kEdges;
  Require(types.size() == (edges ? 3 : 1) && std::ranges::count(types, "") == 0,
          "there is no file ", Quoted(path), ", and with types --", kTableNames[kind], " takes ",
          edges ? "SOURCE:RELATION:TARGET=FILE" : "TYPE=FILE", ", where no name has a colon");
  if (edges) {
    table.relation = {types[0], types[1], types[2]};
  } else {
    table.node_type = types[0];
  }
  path.erase(0, equals + 1);
  return table;
}

// A shell puts part-10 before part-2, and rows without ids are matched by their order.
bool ComesBefore(const std::filesystem::path& a, const std::filesystem::path& b) {
  return strverscmp(a.c_str(), b.c_str()) < 0;
}

// Paths in the order of a shell's pattern get that of a folder. Any other order is the user's own.
std::vector<std::filesystem::path> InPartOrder(std::vector<std::filesystem::path> paths) {
  const auto letters = [](const std::filesystem::path& path) {
    std::string name = path;
    std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
    return name;
  };
  // Most locales ignore punctuation, and so put part-10.csv before part-1.csv too.
  const auto collated = [](const std::filesystem::path& path) {
    std::string name = path;
    std::erase_if(name, [](char c) { return c == '.' || c == '-' || c == '_'; });
    return name;
  };
  for (auto first = paths.begin(); first != paths.end();) {
    const auto last = std::find_if(
        first, paths.end(), [&](const auto& path) { return letters(path) != letters(*first); });
    const std::span parts(first, last);
    if (std::ranges::is_sorted(parts) || std::ranges::is_sorted(parts, {}, collated)) {
      std::ranges::sort(parts, ComesBefore);
    }
    first = last;
  }
  return paths;
}

}  // namespace

GivenTables ListTables(TableKind kind, const std::vector<std::filesystem::path>& paths,
                       const ImportOptions& options, Unpacker& unpacker) {
  GivenTables tables;
  for (std::string path : InPartOrder(paths)) {
    const GivenTable given = TakeTypes(kind, path);
    auto table = std::ranges::find_if(tables, [&](const GivenTable& other) {
      return other.node_type == given.node_type && other.relation == given.relation;
    });
    if (table == tables.end()) table = tables.insert(table, given);
    for (InputFile& file : DataFiles(ExpandArchives(unpacker.List(path), unpacker))) {
      file.encoding = options.text[static_cast<int>(kind)].encoding;
      table->files.push_back(std::move(file));
    }
    Require(!table->files.empty(), Quoted(path), " has no data");
  }
  return tables;
}

GivenTables ListGivenTables(const ImportOptions& options, Unpacker& unpacker) {
  GivenTables tables;
  for (size_t kind = 0; kind < options.tables.size(); ++kind) {
    std::ranges::move(
        ListTables(static_cast<TableKind>(kind), options.tables[kind], options, unpacker),
        std::back_inserter(tables));
  }
  return tables;
}

}  // namespace gannet::internal
