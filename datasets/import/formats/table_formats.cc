#include "datasets/import/formats/table_formats.h"

#include <algorithm>
#include <map>

#include "datasets/import/formats/arrow/arrow_table.h"
#include "datasets/import/formats/csv/csv_table.h"
#include "datasets/import/formats/foreign_formats.h"
#include "datasets/import/formats/matrix/konect.h"
#include "datasets/import/formats/matrix/matrix_market.h"
#include "datasets/import/formats/numpy/array_tables.h"
#include "datasets/import/formats/table_shapes.h"

namespace gannet::internal {
namespace {

TextOptions Outranking(TextOptions flags, const TextOptions& declared) {
  if (!flags.separator) flags.separator = declared.separator;
  if (!flags.header) flags.header = declared.header;
  if (!flags.comments) flags.comments = declared.comments;
  if (!flags.skip_lines) flags.skip_lines = declared.skip_lines;
  return flags;
}

// With one type of node, tables need not name it. Relations that share a name go by their full
// names.
void SettleTypes(GivenTables& tables, TableLoader& loader) {
  std::map<std::string, int> uses;
  for (const GivenTable& table : tables) {
    if (!table.node_type.empty()) loader.AddNodeType(table.node_type);
    if (!table.relation) continue;
    loader.AddNodeType(table.relation->source);
    loader.AddNodeType(table.relation->target);
    ++uses[table.relation->name];
  }
  const std::set<std::string>& types = loader.graph().node_types();
  for (GivenTable& table : tables) {
    if (table.kind != TableKind::kEdges && types.size() == 1) table.node_type = *types.begin();
    if (table.kind != TableKind::kEdges) continue;
    Require(table.relation || uses.empty(), "other edges have a relation, so give one to ",
            table.files[0].name, " too, with --edges SOURCE:RELATION:TARGET=FILE");
    if (std::optional<Relation>& relation = table.relation; relation && uses[relation->name] > 1) {
      relation->name = Text(relation->source, ":", relation->name, ":", relation->target);
    }
  }
}

}  // namespace

const TableFormat& TableFormatOf(const InputFile& file, const ImportContext& context) {
  std::vector<const TableFormat*> formats = context.options.table_formats;
  formats.push_back(&kArrowFormat);
  formats.push_back(&kNumpyFormat);  // Each built-in format has a line here.
  // Those of text come last, since they refuse a file that is known to be binary.
  formats.insert(formats.end(), {&kMatrixMarketFormat, &kKonectFormat, &kForeignFormat});
  for (const TableFormat* format : formats) {
    if (format->recognizes(file, context.unpacker)) return *format;
  }
  return kCsvFormat;
}

void ReadTables(const GivenTables& tables, TableLoader& loader) {
  const ImportOptions& options = loader.context().options;
  GivenTables ordered = tables;
  SettleTypes(ordered, loader);
  LoadDeclaredNodes(ordered, loader);
  std::ranges::stable_sort(ordered, {}, [](const GivenTable& table) {
    return std::pair(table.kind == TableKind::kEdges, table.kind);
  });
  for (const GivenTable& table : ordered) {
    const auto given = [&](TableKind kind) {
      return std::ranges::any_of(ordered, [&](const GivenTable& other) {
        return other.kind == kind && other.node_type == table.node_type;
      });
    };
    const TableKind with_features =
        given(TableKind::kFeatures) ? TableKind::kFeatures : TableKind::kNodes;
    const bool labels_elsewhere =
        given(TableKind::kLabels) || loader.graph().NodesHave(FeatureUse::kLabel, table.node_type);
    TableRequest request{.kind = table.kind,
                         .files = table.files,
                         .text = Outranking(options.text[static_cast<int>(table.kind)], table.text),
                         .choices = options.columns,
                         .has_labels = table.kind == TableKind::kLabels || !labels_elsewhere,
                         .has_features = table.kind == with_features,
                         .node_type = table.node_type,
                         .relation = table.relation};
    request.choices.insert(table.choices.begin(), table.choices.end());
    loader.Load(kAnyFormat, request);
  }
}

}  // namespace gannet::internal
