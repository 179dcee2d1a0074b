#include "datasets/import/formats/matrix/declared_edges.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/csv/csv_table.h"
#include "datasets/import/formats/numpy/array_tables.h"
#include "datasets/import/formats/sparse/row_sorting.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/columnar_table.h"
#include "datasets/import/table/number_column.h"

namespace gannet::internal {
namespace {

// Row i holds i + 1.
class OrdinalColumn final : public NumberColumn {
 public:
  FeatureValue Numbers(size_t row) override {
    ordinal_ = static_cast<int64_t>(row) + 1;
    return FeatureValue::Numbers(0, std::span(&ordinal_, 1));
  }

 private:
  int64_t ordinal_ = 0;
};

TableRequest RequestForLines(const EdgeDeclaration& declaration, const TableRequest& request) {
  return {.kind = TableKind::kEdges,
          .files = request.files,
          .text = {.separator = request.text.separator,
                   .header = false,
                   .comments = "%",
                   .skip_lines = declaration.lines,
                   .decimal = Decimal::kPoint}};
}

class DeclaredEdges final : public TableSource {
 public:
  DeclaredEdges(EdgeDeclaration declaration, const TableRequest& request,
                const ImportContext& context)
      : declared_(std::move(declaration)),
        request_(RequestForLines(declared_, request)),
        unpacker_(context.unpacker),
        lines_(kCsvFormat.open(request_, {}, context)),
        schema_(lines_->schema()) {
    const size_t width = schema_.fields.size();
    Require(width >= declared_.required_columns && width <= declared_.columns.size(), schema_.name,
            " has lines of ", Counted(width, "number"),
            ", but its first line declares: ", Join(declared_.columns));
    for (size_t i = 0; i < width; ++i) schema_.fields[i].name = declared_.columns[i];
    schema_.has_header = true;
    schema_.undirected = declared_.undirected;
    if (declared_.bipartite) schema_.relation = RowsToColumns();
  }

  const Schema& schema() const override { return schema_; }
  void Prepare(std::span<const Binding> bindings) override { lines_->Prepare(bindings); }

  std::vector<std::string> Describe(bool /*positional*/) const override {
    return {Text(schema_.name, " (", declared_.description, ")")};
  }

  std::unique_ptr<TableSource> ImpliedNodes() const override {
    return declared_.size ? NodesUpTo(declared_.size->rows) : nullptr;
  }
  std::unique_ptr<TableSource> ImpliedTargets() const override {
    return declared_.size ? NodesUpTo(declared_.size->columns) : nullptr;
  }

  // The second part is empty. When it is opened, every entry has been counted.
  size_t parts() const override { return 2; }

  std::unique_ptr<ChunkStream> OpenPart(size_t part) override {
    const int64_t entries = entries_.exchange(0);
    if (part == 0) return lines_->OpenPart(0);
    if (declared_.size && entries != declared_.size->entries) {
      Fail(ErrorCode::kDataLoss, schema_.name, ", line ", declared_.lines, ": it declares ",
           Counted(declared_.size->entries, "entry", "entries"), ", but the file has ", entries,
           "; the file is truncated, or that line is wrong");
    }
    return RowChunks(schema_.name, /*rows=*/0, /*row_bytes=*/0);
  }

  void Decode(Chunk& chunk, BatchVisitor visit) const override {
    if (!declared_.size) return lines_->Decode(chunk, visit);
    const DeclaredSize& size = *declared_.size;
    lines_->Decode(chunk, [&](const RecordBatch& batch) {
      for (size_t row = batch.begin; row < batch.end; ++row) {
        CheckEnd(batch, row, 0, size.rows, visit);
        CheckEnd(batch, row, 1, size.columns, visit);
      }
      entries_ += static_cast<int64_t>(batch.end - batch.begin);
      visit(batch);
    });
  }

 private:
  void CheckEnd(const RecordBatch& batch, size_t row, size_t column, int64_t last,
                BatchVisitor visit) const {
    int64_t id = 0;
    if (batch.columns[column]->AsInteger(row, id) && id >= 1 && id <= last) return;
    // A fault in an earlier row comes first.
    visit({.columns = batch.columns, .begin = batch.begin, .end = row, .places = batch.places});
    throw LineFault{static_cast<uint32_t>(batch.places[row]),
                    Text(", column ", column + 1, ": ", Quoted(batch.columns[column]->AsText(row)),
                         " is not from 1 to ", last, ", as line ", declared_.lines, " declares")};
  }

  std::unique_ptr<TableSource> NodesUpTo(int64_t last) const {
    ChargeDeclaredNodes(schema_.name, last, unpacker_);
    auto table = std::make_unique<ColumnarTable>(ArraySchema(schema_.name), last);
    table->AddDescription(Text(schema_.name, " as the nodes 1 to ", last));
    table->AddColumn({.type = ColumnType::Declared(ValueKind::kInteger), .role = Role::kId},
                     [] { return std::make_unique<OrdinalColumn>(); });
    return table;
  }

  EdgeDeclaration declared_;
  TableRequest request_;  // `lines_` borrows it.
  Unpacker& unpacker_;
  std::unique_ptr<TableSource> lines_;
  Schema schema_;
  mutable std::atomic<int64_t> entries_ = 0;
};

}  // namespace

std::unique_ptr<TableSource> OpenDeclaredEdges(EdgeDeclaration declaration,
                                               const TableRequest& request,
                                               const ImportContext& context) {
  const std::string& name = request.files[0].name;
  Require(request.files.size() == 1, name,
          " describes a whole table, so it cannot be one part beside ", request.files.back().name);
  Require(!declaration.size || declaration.size->entries > 0, name, " declares no entries");
  const bool two_types = request.relation && request.relation->source != request.relation->target;
  Require(!declaration.undirected || !two_types, name,
          " is symmetric, so its sources and its targets are of one type");
  return std::make_unique<DeclaredEdges>(std::move(declaration), request, context);
}

std::vector<std::string> TakeLineOfWords(std::string_view& text) {
  const std::string line(text.substr(0, text.find('\n')));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return absl::StrSplit(absl::AsciiStrToLower(line), absl::ByAnyChar(" \t%"), absl::SkipEmpty());
}

std::optional<std::vector<int64_t>> ParseCounts(const std::vector<std::string>& words) {
  std::vector<int64_t> counts;
  for (const std::string& word : words) {
    counts.push_back(ParseInteger(word).value_or(-1));
    if (counts.back() < 0) return std::nullopt;
  }
  return counts;
}

}  // namespace gannet::internal
