// A banner, comments, a size line, and then a line for each entry:
//
//   %%MatrixMarket matrix coordinate real symmetric
//   5 5 1
//   2 1 0.5

#include "datasets/import/formats/matrix/matrix_market.h"

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/matrix/declared_edges.h"
#include "datasets/import/formats/numpy/array_tables.h"
#include "datasets/import/formats/row_scan.h"
#include "datasets/import/formats/sparse/row_sorting.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

bool IsMatrixMarket(const InputFile& file, Unpacker& unpacker) {
  const std::string start = StartOfText(file, unpacker);
  std::string_view text = start;
  const std::vector<std::string> words = TakeLineOfWords(text);
  return start.starts_with('%') && !words.empty() && words[0] == "matrixmarket";
}

EdgeDeclaration ReadMatrixBanner(const std::string& name, const std::vector<std::string>& words) {
  Require(words.size() == 5 && words[1] == "matrix", name,
          ", line 1: a Matrix Market file starts like \"%%MatrixMarket matrix coordinate real "
          "general\"");
  const std::string& storage = words[2];
  const std::string& values = words[3];
  const std::string& symmetry = words[4];
  Require(storage == "coordinate", name, ", line 1: the matrix is stored as ", Quoted(storage),
          ", and only \"coordinate\" is read; save it as a sparse matrix, or as .npy");
  Require(values == "pattern" || values == "real" || values == "integer", name,
          ", line 1: its values are ", Quoted(values),
          ", and only pattern, real and integer are read");
  Require(symmetry == "general" || symmetry == "symmetric", name, ", line 1: the matrix is ",
          Quoted(symmetry), ", and only general and symmetric are read; save it as general");
  EdgeDeclaration declared{.description = Text("Matrix Market, ", values, ", ", symmetry),
                           .lines = 1,
                           .columns = {"source", "target"},
                           .undirected = symmetry == "symmetric"};
  if (values != "pattern") declared.columns.emplace_back("weight");
  declared.required_columns = declared.columns.size();
  return declared;
}

// Takes the lines up to the size line off `text`, and adds them to `line`.
DeclaredSize ReadMatrixSize(const std::string& name, std::string_view text, int64_t& line) {
  std::vector<std::string> words;
  while (words.empty() && !text.empty()) {
    const bool comment = Trim(text.substr(0, text.find('\n'))).starts_with('%');
    words = TakeLineOfWords(text);
    if (comment) words.clear();
    ++line;
  }
  const std::vector<int64_t> counts = ParseCounts(words).value_or(std::vector<int64_t>());
  Require(counts.size() == 3, name, ", line ", line,
          ": it should give the numbers of rows, columns and entries");
  return {counts[0], counts[1], counts[2]};
}

std::unique_ptr<TableSource> MatrixAsFeatures(TableSource& entries, const DeclaredSize& size,
                                              const ImportContext& context) {
  const Schema& schema = entries.schema();
  ChargeDeclaredNodes(schema.name, size.rows, context.unpacker);
  Spool spool(context.scratch);
  std::vector<size_t> used{0, 1};
  if (schema.fields.size() > 2) used.push_back(2);
  ScanRows(entries, used, [&](std::span<TableColumn* const> columns, size_t row) {
    int64_t node = 0;
    int64_t feature = 0;
    columns[0]->AsInteger(row, node);  // The source has checked both.
    columns[1]->AsInteger(row, feature);
    const float value = columns.size() > 2 ? columns[2]->AsNumber(row) : 1;
    spool.Put(MatrixEntry{node - 1, feature - 1, value});
    if (schema.undirected && node != feature) spool.Put(MatrixEntry{feature - 1, node - 1, value});
  });
  return FeatureTable(SortIntoRows({schema.name, size.rows, size.columns}, spool, context.scratch));
}

std::unique_ptr<TableSource> OpenMatrixMarket(const TableRequest& request,
                                              const EarlierTables& /*earlier*/,
                                              const ImportContext& context) {
  const std::string& name = request.files[0].name;
  Require(request.kind == TableKind::kEdges || request.kind == TableKind::kFeatures, name,
          " is a sparse matrix, which can only be edges or features");
  const std::string head = HeadOf(request.files[0], context.unpacker);
  std::string_view text = head;
  EdgeDeclaration declared = ReadMatrixBanner(name, TakeLineOfWords(text));
  const DeclaredSize size = ReadMatrixSize(name, text, declared.lines);
  declared.size = size;
  declared.bipartite = size.rows != size.columns;
  Require(!declared.bipartite || !declared.undirected, name, ", line ", declared.lines,
          ": the matrix is declared symmetric, but is not square");

  std::unique_ptr<TableSource> entries = OpenDeclaredEdges(std::move(declared), request, context);
  if (request.kind == TableKind::kEdges) return entries;
  return MatrixAsFeatures(*entries, size, context);
}

}  // namespace

const TableFormat kMatrixMarketFormat{IsMatrixMarket, OpenMatrixMarket};

}  // namespace gannet::internal
