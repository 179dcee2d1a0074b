#include "datasets/import/formats/table_formats.h"

#include "datasets/import/formats/csv/csv_table.h"
#include "datasets/import/formats/numpy/array_tables.h"

namespace gannet::internal {

const TableFormat& TableFormatOf(const InputFile& file, const ImportContext& context) {
  std::vector<const TableFormat*> formats = context.options.table_formats;
  formats.push_back(&kNumpyFormat);  // Each built-in format has a line here.
  for (const TableFormat* format : formats) {
    if (format->recognizes(file, context.unpacker)) return *format;
  }
  return kCsvFormat;
}

void ReadTables(const TableFiles& tables, TableLoader& loader) {
  const ImportOptions& options = loader.context().options;
  const auto given = [&](TableKind kind) { return !tables[static_cast<int>(kind)].empty(); };
  const TableKind with_features =
      given(TableKind::kFeatures) ? TableKind::kFeatures : TableKind::kNodes;
  for (const TableKind kind :
       {TableKind::kNodes, TableKind::kFeatures, TableKind::kLabels, TableKind::kEdges}) {
    if (!given(kind)) continue;
    const bool labels_elsewhere =
        given(TableKind::kLabels) || loader.graph().NodesHave(FeatureUse::kLabel);
    const TableRequest request{.kind = kind,
                               .files = tables[static_cast<int>(kind)],
                               .text = options.text[static_cast<int>(kind)],
                               .choices = options.columns,
                               .has_labels = kind == TableKind::kLabels || !labels_elsewhere,
                               .has_features = kind == with_features};
    loader.Load(TableFormatOf(request.files[0], loader.context()), request);
  }
}

}  // namespace gannet::internal
