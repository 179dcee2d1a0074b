#include "datasets/import/formats/table_shapes.h"

#include <set>

#include "datasets/import/formats/csv/csv_table.h"
#include "datasets/import/formats/matrix/konect.h"
#include "datasets/import/formats/matrix/labelled_matrix.h"
#include "datasets/import/formats/matrix/matrix_market.h"
#include "datasets/import/formats/sparse/json_features.h"
#include "datasets/import/formats/sparse/sparse_tables.h"

namespace gannet::internal {
namespace {

std::unique_ptr<TableSource> OpenAnyShape(const TableRequest& request, const EarlierTables& earlier,
                                          const ImportContext& context) {
  const InputFile& file = request.files[0];
  const TableFormat& format = TableFormatOf(file, context);
  const bool text = &format == &kCsvFormat;
  if (request.kind == TableKind::kFeatures) {
    const bool told = context.options.sparse_features == SparseForm::kJson;
    if (text && (told || StartsAsJsonObject(file, context.unpacker))) {
      return OpenJsonFeatures(request, context);
    }
    return OpenFeatureTable(format, request, earlier, context);
  }
  if (request.kind == TableKind::kEdges && text) {
    if (auto matrix = OpenIfAdjacencyMatrix(request, context)) return matrix;
  }
  return format.open(request, earlier, context);
}

}  // namespace

const TableFormat kAnyFormat{[](const InputFile&, Unpacker&) { return true; }, OpenAnyShape};

void LoadDeclaredNodes(const GivenTables& tables, TableLoader& loader) {
  std::set<std::string> waiting;  // Node types.
  for (const GivenTable& table : tables) {
    if (table.kind != TableKind::kEdges) waiting.insert(table.node_type);
  }
  const auto load = [&](const std::unique_ptr<TableSource>& nodes, const std::string& type) {
    if (nodes == nullptr) return;
    loader.Load(*nodes, {.kind = TableKind::kNodes, .node_type = type});
    waiting.erase(type);
  };
  for (const GivenTable& table : tables) {
    if (table.kind != TableKind::kEdges || waiting.empty()) continue;
    const TableFormat& format = TableFormatOf(table.files[0], loader.context());
    if (&format != &kMatrixMarketFormat && &format != &kKonectFormat) continue;
    const TableRequest request{
        .kind = table.kind, .files = table.files, .relation = table.relation};
    const std::unique_ptr<TableSource> edges = format.open(request, {}, loader.context());
    // Edges without a relation join the one type that there is, which may have no name.
    const Relation of_one_type{*waiting.begin(), "", *waiting.begin()};
    const Relation relation =
        table.relation.value_or(edges->schema().relation.value_or(of_one_type));
    if (waiting.contains(relation.source)) load(edges->ImpliedNodes(), relation.source);
    if (waiting.contains(relation.target)) load(edges->ImpliedTargets(), relation.target);
  }
}

}  // namespace gannet::internal
