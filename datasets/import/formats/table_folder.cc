#include "datasets/import/formats/table_folder.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/row_scan.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

constexpr const char* kTypedFlagsAdvice =
    "--nodes TYPE=FILE --features TYPE=FILE --edges SOURCE:RELATION:TARGET=FILE";

std::string SomeNamesOf(const FileList& files) {
  constexpr size_t kMostListed = 8;
  std::vector<std::string> names;
  for (const InputFile& file : files) {
    if (names.size() == kMostListed) return Join(names) + " and others";
    names.push_back(file.name);
  }
  return Join(names);
}

std::string NameWithoutDigits(const InputFile& file) {
  std::string name = std::filesystem::path(file.name).parent_path() / file.Leaf();
  std::erase_if(name, [](char c) { return absl::ascii_isdigit(c); });
  return name;
}

// Parts differ in their numbers, and only in those. Anything else may be tables of several types.
bool AreNumberedParts(const FileList& files) {
  for (size_t i = 1; i < files.size(); ++i) {
    if (files[i].Leaf() == files[0].Leaf()) return false;
    if (NameWithoutDigits(files[i]) != NameWithoutDigits(files[0])) return false;
  }
  return true;
}

// One file, opened to see what its columns are called.
class TablePreview {
 public:
  TablePreview(const InputFile& file, TableKind kind, const ImportContext& context)
      : request_{
            .kind = kind, .files = {file}, .text = context.options.text[static_cast<int>(kind)]},
        choices_(context.options.columns) {
    try {
      source_ = TableFormatOf(file, context).open(request_, {.list_nodes = true}, context);
    } catch (const Error& error) {
      fault_ = error.what();  // A folder may hold files that are no tables.
    }
  }

  // The column that a flag or its own name gives the role.
  std::optional<size_t> Find(Role role, int least_strength = kPossibleName) const {
    if (source_ == nullptr) return std::nullopt;
    const std::vector<Field>& fields = source_->schema().fields;
    const auto chosen = choices_.find(role);
    for (size_t i = 0; i < fields.size(); ++i) {
      if (chosen != choices_.end() && std::ranges::count(chosen->second, fields[i].name) > 0) {
        return i;
      }
    }
    for (size_t i = 0; i < fields.size(); ++i) {
      const NameMeaning meaning = MeaningOf(fields[i].name, request_.kind);
      if (meaning.role == role && meaning.strength >= least_strength) return i;
    }
    return std::nullopt;
  }

  // Null if the file has no rows, or has a fault.
  TableSource* source() const { return source_.get(); }
  const std::string& fault() const { return fault_; }

 private:
  TableRequest request_;  // The source borrows it.
  const ColumnChoices& choices_;
  std::unique_ptr<TableSource> source_;
  std::string fault_;
};

class FolderReader {
 public:
  FolderReader(const FileList& files, const ImportContext& context) : context_(context) {
    FileList unnamed;
    for (const InputFile& file : files) {
      const std::optional<TableKind> kind = KindByName(file);
      FileList& list = kind ? Files(*kind) : unnamed;
      list.push_back(file);
    }
    const bool edges_named = !Files(TableKind::kEdges).empty();
    const bool nodes_named =
        !Files(TableKind::kNodes).empty() || !Files(TableKind::kFeatures).empty();
    for (const InputFile& file : unnamed) {
      const std::optional<TableKind> kind =
          edges_named && nodes_named ? std::nullopt : KindByColumns(file);
      const bool wanted = kind && !(kind == TableKind::kEdges ? edges_named : nodes_named);
      FileList& list = wanted ? Files(*kind) : unread_;
      list.push_back(file);
    }
    // Where names say little, a file that is left over may well be a part of the graph.
    if (!edges_named && !unread_.empty()) RefuseToTell(unread_);
    if (Files(TableKind::kEdges).empty()) RefuseToTell(files);
  }

  GivenTables Tables() {
    CheckEdgeParts();
    CheckNodeParts();
    GivenTables tables;
    for (const TableKind kind :
         {TableKind::kEdges, TableKind::kNodes, TableKind::kFeatures, TableKind::kLabels}) {
      if (Files(kind).empty()) continue;
      const bool may_differ = kind == TableKind::kEdges || kind == TableKind::kNodes;
      if (!may_differ && !AreNumberedParts(Files(kind))) RefuseToTell(Files(kind));
      tables.push_back({kind, ExpandArchives(Files(kind), context_.unpacker)});
    }
    return tables;
  }

  const FileList& unread() const { return unread_; }

 private:
  FileList& Files(TableKind kind) { return files_[static_cast<int>(kind)]; }

  [[noreturn]] void RefuseToTell(const FileList& files) const {
    Fail(ErrorCode::kInvalidArgument, "cannot tell what is in ", SomeNamesOf(files),
         "; name each table with its types, as in ", kTypedFlagsAdvice,
         ". If all nodes are of one type, --nodes FILE --edges FILE is enough",
         encoding_fault_.empty() ? "" : ". Also, ", encoding_fault_);
  }

  std::optional<TableKind> KindByColumns(const InputFile& file) {
    if (IsArrayFile(file)) return std::nullopt;
    const TablePreview edges(file, TableKind::kEdges, context_);
    if (edges.Find(Role::kSource) && edges.Find(Role::kTarget)) return TableKind::kEdges;
    if (edges.fault().find("--encoding") != std::string::npos) encoding_fault_ = edges.fault();
    const TablePreview nodes(file, TableKind::kNodes, context_);
    if (!nodes.Find(Role::kId, kUsualName) || MayJoinNodes(nodes.source()->schema())) {
      return std::nullopt;
    }
    return TableKind::kNodes;
  }

  // A table such as (id, user_id, item_id) has ids of its own, but its rows are edges.
  static bool MayJoinNodes(const Schema& schema) {
    const auto refers = [](const Field& field) {
      return absl::AsciiStrToLower(field.name).ends_with("_id") || field.name.ends_with("Id");
    };
    return std::ranges::count_if(schema.fields, refers) >= 2;
  }

  // Files with names of their own may be relations, or splits. They are one table only if each row
  // says what it is.
  void CheckEdgeParts() {
    const FileList& files = Files(TableKind::kEdges);
    if (AreNumberedParts(files)) return;
    std::map<std::string, std::string> file_of_type;
    for (const InputFile& file : files) {
      const TablePreview edges(file, TableKind::kEdges, context_);
      bool distinct = false;
      if (const std::optional<size_t> types = edges.Find(Role::kType)) {
        const auto visit = [&](std::span<TableColumn* const> columns, size_t row) {
          distinct = file_of_type.emplace(columns[*types]->AsText(row), file.name).second;
        };
        ScanRows(*edges.source(), {*types}, visit, /*most_rows=*/1);
      }
      Require(distinct, SomeNamesOf(files),
              " could be several relations or the parts of one; pass --edges "
              "SOURCE:RELATION:TARGET=FILE for each relation, or --edges with the parts");
    }
  }

  // The first rows catch alternatives, and types that each count from 0. An id that comes again
  // later is refused when the rows are read.
  void CheckNodeParts() {
    const FileList& files = Files(TableKind::kNodes);
    if (files.size() < 2) return;
    const bool numbered = AreNumberedParts(files);
    absl::flat_hash_map<std::string, const InputFile*> file_of_id;
    for (const InputFile& file : files) {
      const TablePreview nodes(file, TableKind::kNodes, context_);
      const std::optional<size_t> named = nodes.Find(Role::kId, kUsualName);
      if (!named && !numbered) RefuseToTell(files);
      if (nodes.source() == nullptr || (!named && !StartsWithDistinctIds(*nodes.source())))
        continue;
      const size_t ids = named.value_or(0);
      std::optional<std::pair<std::string, const InputFile*>> shared;
      const auto visit = [&](std::span<TableColumn* const> columns, size_t row) {
        const auto found = file_of_id.emplace(columns[ids]->AsText(row), &file).first;
        if (found->second != &file && !shared) shared = *found;
      };
      // A folder may have very many parts.
      ScanRows(*nodes.source(), {ids}, visit, 1 + kScannedSampleRows * 10 / files.size());
      if (!shared) continue;
      Fail(ErrorCode::kInvalidArgument, shared->second->name, " and ", file.name,
           " both have the node ", Quoted(shared->first),
           ", so they are not parts of one table. If they are alternatives, choose one, as in "
           "--nodes ",
           shared->second->name, " --edges ", Files(TableKind::kEdges)[0].name,
           Files(TableKind::kEdges).size() > 1 ? " ..." : "",
           ". If they are nodes of different types, pass ", kTypedFlagsAdvice);
    }
  }

  static bool StartsWithDistinctIds(const TableSource& source) {
    const std::vector<Field>& fields = source.schema().fields;
    if (fields.empty()) return false;
    const ColumnType& type = fields[0].type;
    return type.distinct && (type.kind == ValueKind::kText || type.all_digits);
  }

  const ImportContext& context_;
  std::array<FileList, 4> files_;  // By TableKind.
  FileList unread_;
  std::string encoding_fault_;
};

}  // namespace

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

bool HasEdgeFile(const FileList& files) {
  return std::ranges::any_of(
      files, [](const InputFile& file) { return KindByName(file) == TableKind::kEdges; });
}

void ReadTableFolder(const FileList& files, TableLoader& loader) {
  FolderReader folder(files, loader.context());
  ReadTables(folder.Tables(), loader);
  if (!folder.unread().empty()) {
    loader.context().summary.Say("ignored", SomeNamesOf(folder.unread()));
  }
}

}  // namespace gannet::internal
