#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <map>
#include <string>

#include "datasets/import/import.h"
#include "graph_engine/query/engine.h"
#include "tests/support/helpers.h"

namespace gannet::test {

using internal::ImportOptions;
using internal::Role;
using Files = std::map<std::string, std::string>;
using Names = std::vector<std::string>;

inline fs::path Folder(const Files& files) {
  fs::path folder = NewPath();
  for (const auto& [name, content] : files) {
    fs::create_directories((folder / name).parent_path());
    Write(folder / name, content);
  }
  return folder;
}

// The files as an archive in one of libarchive's formats, such as "zip", "ustar" or "raw".
inline std::string Packed(const Files& files, const char* format, const char* filter = nullptr,
                          const char* options = "") {
  const fs::path path = NewPath();
  archive* writer = archive_write_new();
  archive_write_set_format_by_name(writer, format);
  if (filter != nullptr) archive_write_add_filter_by_name(writer, filter);
  archive_write_set_options(writer, options);
  EXPECT_EQ(archive_write_open_filename(writer, path.c_str()), ARCHIVE_OK);
  for (const auto& [name, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(content));
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return Read(path);
}

inline std::string Gzipped(const std::string& content) {
  return Packed({{"file", content}}, "raw", "gzip");
}

struct Imported {
  Graph graph;
  std::string summary;
  fs::path folder;

  const std::string& identity() const { return graph.info().identity; }
  Names NeighborsOf(const std::string& node) const {
    return graph.Names(graph.Neighbors(graph.Ids(Names{node})).targets);
  }
  std::vector<float> Features(const Names& nodes, const std::string& feature = "features") const {
    return Vector(graph.NodeFeatures(graph.Ids(nodes), feature));
  }
  Names Strings(const Names& nodes, const std::string& feature) const {
    Names strings;
    graph.ReadNodeFeatures(graph.Ids(nodes), {{feature, &strings}});
    return strings;
  }
  // Of the edges that start at a node.
  std::vector<double> EdgeValues(const std::string& node, const std::string& feature) const {
    const Array<NodeId> source = graph.Ids(Names{node});
    std::vector<EdgeId> edges(graph.Degrees(source)[0]);
    for (int64_t i = 0; i < std::ssize(edges); ++i) edges[i] = {source[0], i};
    std::vector<double> values(edges.size() * graph.EdgeFeatureInfo(feature).width);
    graph.ReadEdgeFeatures(edges, {{feature, values}});
    return values;
  }
  // The names of the columns that make up the nodes' input.
  Names Inputs() const {
    Names names;
    for (const ColumnInfo& column : graph.NodeFeatureInfo("features").columns)
      names.push_back(column.name);
    return names;
  }
  ColumnKind KindOf(const std::string& feature) const {
    return graph.NodeFeatureInfo(feature).columns.at(0).kind;
  }
  Names Split(const char* name) const { return graph.Names(graph.Nodes(name)); }
  const Names& classes() const { return graph.NodeFeatureInfo("label").classes; }

  // Like the identity, but equal for tables whose columns have other names, or none.
  std::string WithoutColumnNames() const {
    internal::Manifest manifest = internal::Engine::Of(graph).manifest();
    manifest.content.reset();
    for (FeatureInfo& feature : manifest.info.node_features) feature.columns.clear();
    return internal::EncodeManifest(manifest);
  }
};

inline Imported ImportPath(const fs::path& path, ImportOptions options = {}) {
  options.path = path;
  options.output = NewPath();
  const internal::Summary summary = internal::Import(options);
  std::string text;
  for (const auto& line : summary.lines) text += line.topic + " " + line.text + "\n";
  for (const std::string& note : summary.notes) text += note + "\n";
  return {Graph::Open(options.output), text, options.output};
}

// A file whose name starts with "edges", "nodes", "features" or "labels" is given to that flag.
// After a space, the name may have the table's types, as in "edges user:rates:item".
inline Imported ImportTables(const Files& files, ImportOptions options = {}) {
  const fs::path folder = Folder(files);
  for (const auto& [name, content] : files) {
    for (size_t kind = 0; kind < options.tables.size(); ++kind) {
      if (!name.starts_with(internal::kTableNames.names[kind])) continue;
      const size_t space = name.find(' ');
      const std::string types = space == std::string::npos ? "" : name.substr(space + 1) + "=";
      options.tables[kind].emplace_back(types + (folder / name).string());
    }
  }
  return ImportPath({}, options);
}

inline Imported ImportFile(const std::string& name, const std::string& content,
                           const ImportOptions& options = {}) {
  return ImportPath(Folder({{name, content}}) / name, options);
}

// Succeeds if the tables are refused with a message that contains every one of `parts`.
inline testing::AssertionResult Refused(const std::function<void()>& import, const Names& parts) {
  try {
    import();
  } catch (const Error& error) {
    const auto has = [&](const std::string& part) {
      return std::string(error.what()).find(part) != std::string::npos;
    };
    if (std::ranges::all_of(parts, has)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << error.what();
  }
  return testing::AssertionFailure() << "it was imported";
}
inline testing::AssertionResult Refused(const Files& files, const Names& parts,
                                        const ImportOptions& options = {}) {
  return Refused([&] { ImportTables(files, options); }, parts);
}

}  // namespace gannet::test
