#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "datasets/import/io/text_reader.h"
#include "datasets/import/options.h"
#include "datasets/import/staging/row_buffer.h"
#include "datasets/import/summary.h"
#include "graph_engine/build/name_table.h"

namespace gannet::internal {

// A feature as a reader found it.
struct Staged {
  enum class Use : uint8_t {
    kInput,
    kLabel,  // Text, a number, or a 0 or 1 for each class.
    kSplit,  // A byte with a bit for each of kSplitNames.
    kOther,
  };

  std::string name;
  Use use = Use::kOther;
  bool text = false;
  int number = 0;                    // In FeatureValue.
  int64_t width = 0;                 // The least; the values may need more.
  bool exact = false;                // Keep the dtype, rather than store floats.
  std::vector<std::string> classes;  // Of a label that is an index or has several columns.
  std::vector<ColumnInfo> columns;   // Of an input whose table has a header.
};

// The edges, or one of the tables that say something about nodes.
struct StagedTable {
  explicit StagedTable(const Scratch& scratch) : log(scratch) {}

  // Returns its number.
  int Add(Staged feature);
  bool Has(Staged::Use use) const;

  std::string name;
  bool complete = false;    // It lists every node.
  bool positional = false;  // Its rows have no ids.
  RowLog log;
  std::vector<Staged> features;
  std::vector<ValueStats> stats;  // By number.
};

// Where the readers of every format put what they read.
class Intake {
 public:
  Intake(const ImportOptions& given, Scratch& space, Unpacker& opener, bool with_names);

  // The first complete table says which nodes there are.
  StagedTable& AddNodeTable(std::string name, bool complete, bool positional);
  void EndNodeTable(StagedTable& table);
  const StagedTable* DefiningTable() const;
  bool Has(Staged::Use use) const;

  // These run `parse` on several threads, and keep the rows in order. Nodes go to `table`; if that
  // is `edges`, their values become those of the edges, row for row.
  using TextParser = std::function<void(std::string& block, Batch& batch)>;
  void ReadText(const InputFile& file, StagedTable* table, const TextParser& parse,
                int64_t skip_lines = 0, TextReader::Cutter cutter = nullptr);
  using RowParser = std::function<void(uint64_t row, Batch& batch)>;
  void ReadRows(const std::string& name, uint64_t rows, uint64_t row_bytes, StagedTable* table,
                const RowParser& parse);

  void Progress(const std::string& stage, std::optional<double> done = std::nullopt) const;

  const ImportOptions& options;
  Scratch& scratch;
  Unpacker& unpacker;
  const bool named;
  NameTable names;
  std::array<TypeNames, 2> types;  // By Scope.
  std::deque<StagedTable> node_tables;
  StagedTable edges;
  uint64_t edge_value_rows = 0;
  EdgeRules rules;  // A format may settle these two, where the options leave them open.
  MatchRows match_rows;
  std::set<std::string> found_columns;  // Those that flags name and some table has.
  std::string label_advice = "give --labels, or name a column with --label-column";
  Summary summary;

 private:
  struct Piece {
    std::string text;
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  void Run(const std::string& file, StagedTable* table, const std::function<bool(Piece&)>& next,
           const std::function<void(Piece&, Batch&)>& parse, int64_t first_line);
  void Commit(Batch& batch, const std::string& file, StagedTable* table, int64_t first_line);
  void KeyByPosition(const StagedTable& table, std::span<int64_t> keys);

  std::vector<int64_t> interned_;
};

}  // namespace gannet::internal
