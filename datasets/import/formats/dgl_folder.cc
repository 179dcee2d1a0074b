// DGL's CSV dataset. meta.yaml names the tables, their types and their columns of ids.

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/dataset_layouts.h"
#include "datasets/import/formats/row_scan.h"

namespace gannet::internal {
namespace {

constexpr const char* kDglNodeType = "_V";
constexpr const char* kDglEdgeType = "_E";
constexpr size_t kMostYamlBytes = size_t{1} << 20;

class DglReader {
 public:
  DglReader(const FileList& files, const InputFile& meta_file, const YAML::Node& meta,
            const ImportContext& context)
      : files_(files), meta_file_(meta_file), meta_(meta), context_(context) {}

  GivenTables Tables() {
    GivenTables tables;
    for (const YAML::Node& entry : Entries("node_data")) tables.push_back(NodeTable(entry));
    for (const YAML::Node& entry : Entries("edge_data")) tables.push_back(EdgeTable(entry));
    // DGL's default names stand for a graph without types.
    if (tables.size() == 2 &&
        tables[1].relation == Relation{kDglNodeType, kDglEdgeType, kDglNodeType}) {
      tables[0].node_type.clear();
      tables[1].relation.reset();
    }
    return tables;
  }

 private:
  std::vector<YAML::Node> Entries(const char* key) const {
    const YAML::Node list = meta_[key];
    Require(list && list.IsSequence() && list.size() > 0, meta_file_.name, ": ", key,
            " should be a list of tables");
    std::vector<YAML::Node> entries;
    for (const YAML::Node& entry : list) {
      Require(entry.IsMap(), meta_file_.name, ": each item of ", key, " needs a file_name");
      entries.push_back(entry);
    }
    return entries;
  }

  std::string Word(const YAML::Node& map, const char* key, const char* otherwise = "") const {
    const YAML::Node value = map[key];
    const bool given = value && !value.IsNull();
    std::string word = given ? value.Scalar() : otherwise;
    Require(!word.empty(), meta_file_.name, ", line ", map.Mark().line + 1, ": ", key,
            " should be one word");
    return word;
  }

  // Only a file within the dataset can be named.
  InputFile FileOf(const YAML::Node& entry) const {
    namespace fs = std::filesystem;
    const std::string name = Word(entry, "file_name");
    const fs::path wanted = (fs::path(meta_file_.name).parent_path() / name).lexically_normal();
    const FileList found = FilesWhere(files_, [&](const InputFile& file) {
      return fs::path(file.name).lexically_normal() == wanted;
    });
    Require(!found.empty(), meta_file_.name, " names ", Quoted(name),
            ", which is not in its folder");
    return found[0];
  }

  GivenTable TableOf(TableKind kind, const YAML::Node& entry) const {
    const std::string separator = Word(meta_, "separator", ",");
    Require(separator.size() == 1 || separator == "\\t", meta_file_.name, ": the separator ",
            Quoted(separator), " is not one character");
    return {.kind = kind,
            .files = {FileOf(entry)},
            .text = {.separator = separator == "\\t" ? '\t' : separator[0],
                     .header = true,
                     .comments = "",
                     .skip_lines = 0}};
  }

  GivenTable NodeTable(const YAML::Node& entry) {
    GivenTable table = TableOf(TableKind::kNodes, entry);
    table.node_type = TypeName(Word(entry, "ntype", kDglNodeType));
    Require(node_types_.insert(table.node_type).second, meta_file_.name,
            " has two tables of the node type ", Quoted(table.node_type));
    table.choices = {{Role::kId, {Word(entry, "node_id_field", "node_id")}}};
    CheckColumns(entry, table);
    return table;
  }

  GivenTable EdgeTable(const YAML::Node& entry) {
    GivenTable table = TableOf(TableKind::kEdges, entry);
    Relation relation{kDglNodeType, kDglEdgeType, kDglNodeType};
    if (const YAML::Node etype = entry["etype"]; etype && !etype.IsNull()) {
      Require(etype.IsSequence() && etype.size() == 3, meta_file_.name, ", line ",
              etype.Mark().line + 1, ": etype should be like [user, likes, item]");
      relation = {etype[0].Scalar(), TypeName(etype[1].Scalar()), etype[2].Scalar()};
    }
    for (const std::string& type : {relation.source, relation.target}) {
      Require(node_types_.contains(type), meta_file_.name, ", line ", entry.Mark().line + 1,
              ": the edges need the node type ", Quoted(type), ", which node_data lacks");
    }
    Require(std::ranges::count(relations_, relation) == 0, meta_file_.name,
            " has two tables of the edge type ", Quoted(relation.name));
    relations_.push_back(relation);
    table.relation = relation;
    table.choices = {{Role::kSource, {Word(entry, "src_id_field", "src_id")}},
                     {Role::kTarget, {Word(entry, "dst_id_field", "dst_id")}}};
    CheckColumns(entry, table);
    return table;
  }

  // A colon parts a node's type from its id.
  std::string TypeName(const std::string& name) const {
    Require(!name.empty() && name.find(':') == std::string::npos, meta_file_.name, ": ",
            Quoted(name), " cannot name a type, which is a word without a colon");
    return name;
  }

  // The columns of ids have to be there, and a column of graph ids has to name one graph.
  void CheckColumns(const YAML::Node& entry, GivenTable& table) {
    const TableRequest request{.kind = table.kind, .files = table.files, .text = table.text};
    const std::unique_ptr<TableSource> source =
        TableFormatOf(table.files[0], context_).open(request, {.list_nodes = true}, context_);
    if (source == nullptr) return;
    const std::vector<Field>& fields = source->schema().fields;
    for (const auto& [role, names] : table.choices) {
      Require(context_.options.columns.contains(role) ||
                  std::ranges::count(fields, names[0], &Field::name) > 0,
              table.files[0].name, " has no column ", Quoted(names[0]), ", which ", meta_file_.name,
              " asks for");
    }
    const std::string graph_field = Word(entry, "graph_id_field", "graph_id");
    const size_t column = std::ranges::find(fields, graph_field, &Field::name) - fields.begin();
    if (column == fields.size()) return;
    table.choices[Role::kIgnored] = {graph_field};
    ScanRows(*source, {column}, [&](std::span<TableColumn* const> columns, size_t row) {
      const std::string_view id = columns[column]->AsText(row);
      if (!graph_id_) graph_id_ = id;
      if (id == *graph_id_) return;
      Fail(ErrorCode::kInvalidArgument, "the dataset has many graphs, such as ", Quoted(*graph_id_),
           " and ", Quoted(id), ", and a stored graph is one; keep the rows of one ",
           Printable(graph_field));
    });
  }

  const FileList& files_;
  const InputFile& meta_file_;
  const YAML::Node& meta_;
  const ImportContext& context_;
  std::set<std::string> node_types_;
  std::vector<Relation> relations_;
  std::optional<std::string> graph_id_;
};

// Empty if the file is some other tool's.
GivenTables DglTables(const FileList& files, const InputFile& meta_file,
                      const ImportContext& context) {
  try {
    const YAML::Node meta = YAML::Load(WholeText(meta_file, context.unpacker, kMostYamlBytes));
    if (!meta.IsMap() || (!meta["node_data"] && !meta["edge_data"])) return {};
    return DglReader(files, meta_file, meta, context).Tables();
  } catch (const YAML::Exception& error) {
    Fail(ErrorCode::kInvalidArgument, meta_file.name, ", line ", error.mark.line + 1,
         ": it is not YAML: ", Printable(error.msg));
  }
}

}  // namespace

bool TryDgl(const FileList& files, TableLoader& loader) {
  const FileList found = FilesNamed(files, "meta.yaml");
  if (found.empty()) return false;
  const InputFile meta_file = OnlyFile(found);
  const GivenTables tables = DglTables(files, meta_file, loader.context());
  if (tables.empty()) return false;
  loader.context().summary.Say("read", meta_file.name, " (DGL)");
  ReadTables(tables, loader);
  return true;
}

}  // namespace gannet::internal
