#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/context.h"
#include "datasets/import/io/chunk_stream.h"
#include "datasets/import/table/schema.h"
#include "datasets/import/table/table_column.h"

// The one way in which a table reaches the importer, whatever its format. The importer reads the
// schema, binds a role to each field, and then decodes the rows on several threads.
//
// To add a format, write a TableFormat and list it in formats/table_formats.cc. Where rows can be
// read in any order, ColumnarTable does most of the work.
namespace gannet::internal {

// Some rows of a table, column by column.
struct RecordBatch {
  std::span<TableColumn* const> columns;  // One for each field of the schema.
  size_t begin = 0;                       // The rows of the columns to read.
  size_t end = 0;

  // The rest is for messages.
  // By row: its line within a chunk of text, or else its row in the input. If empty, the row
  // itself.
  std::span<const uint64_t> places;
  std::span<const size_t> positions;  // By field, if this part has them in an order of its own.
  std::string last_row_fault;         // If not empty, why the last row has to be refused.
};

using BatchVisitor = absl::FunctionRef<void(const RecordBatch&)>;

// The use of one column.
struct Binding {
  Role role = Role::kIgnored;
  bool chosen = false;  // By a flag, rather than by its name or a guess.
  // These two are for kKept. Whether text is a category is settled once all of it has been read.
  std::optional<ColumnKind> kind;
  bool withheld = false;  // As in FeatureInfo.
};

// The role of each column so far.
using PartialRoles = std::vector<std::optional<Role>>;

class TableSource {
 public:
  virtual ~TableSource() = default;

  virtual const Schema& schema() const = 0;
  // For a table that is `written_as_text`: gives a field the type that all of its rows show.
  virtual void Retype(size_t /*column*/, const ColumnType& /*type*/) {}
  // Called once, before any row is read. It may refine the fields' types, now that it knows their
  // use.
  virtual void Prepare(std::span<const Binding> /*bindings*/) {}
  // What was read, as lines of the summary. `positional` says that the rows have no ids.
  virtual std::vector<std::string> Describe(bool /*positional*/) const { return {schema().name}; }
  // For edges that also say which nodes there are, as a square matrix does. Otherwise null.
  virtual std::unique_ptr<TableSource> ImpliedNodes() const { return nullptr; }
  // Where the edges join two types, ImpliedNodes gives their sources and this their targets.
  virtual std::unique_ptr<TableSource> ImpliedTargets() const { return nullptr; }

  // A table may come in several files. They are opened in order, each when the last has been read.
  virtual size_t parts() const { return 1; }
  virtual std::unique_ptr<ChunkStream> OpenPart(size_t part) = 0;
  // Visits the rows of a chunk of the open part, in order. Several threads call it at once. It
  // throws LineFault or RowFault, after it has visited the rows before the fault.
  virtual void Decode(Chunk& chunk, BatchVisitor visit) const = 0;
};

// A table to read, and what it is wanted for.
struct TableRequest {
  TableKind kind;
  std::vector<InputFile> files;  // Its parts.
  TextOptions text;
  ColumnChoices choices;
  bool has_labels = true;  // False if another table has them; the next likewise.
  bool has_features = true;
  bool for_edges = false;            // A table of features, with a row for each edge.
  std::optional<int> split;          // Its nodes are in this one of kSplitNames.
  std::string node_type;             // Of a table about nodes, if the graph's tables have types.
  std::optional<Relation> relation;  // Likewise of an edge table.
};

// What the tables before this one have settled, about its own type of node if it has one.
struct EarlierTables {
  bool any_about_nodes = false;
  bool list_nodes = false;
  bool have_splits = false;
  bool have_labels = false;  // Of any type of node.
  bool named = false;        // Ids are being read as names.
  // Null unless they list the nodes by name.
  std::function<bool(std::string_view)> is_node;
  // In an update: the use that the old graph has for each column, by its name.
  std::map<std::string, Binding> stored_columns;
};

struct TableFormat {
  // Whether a table that starts with this file is in the format.
  bool (*recognizes)(const InputFile& file, Unpacker& unpacker);
  // Null if the table has no rows and may be left out. The source does not outlive the arguments.
  std::unique_ptr<TableSource> (*open)(const TableRequest& request, const EarlierTables& earlier,
                                       const ImportContext& context);
};

}  // namespace gannet::internal
