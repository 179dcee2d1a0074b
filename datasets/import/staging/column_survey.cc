#include "datasets/import/staging/column_survey.h"

#include <map>
#include <mutex>

#include "datasets/import/staging/conversion_plan.h"
#include "datasets/import/staging/parallel_reader.h"
#include "datasets/import/table/schema_inference.h"

namespace gannet::internal {
namespace {

using Surveys = std::map<size_t, TypeSurvey>;  // By column.

bool AreReadAlike(const ColumnType& a, const ColumnType& b) {
  const bool scalars =
      a.numeric() && b.numeric() && a.kind != ValueKind::kList && b.kind != ValueKind::kList;
  return (a.kind == b.kind || scalars) && a.width == b.width && a.mark == b.mark &&
         a.order == b.order;
}

Surveys SurveyAllRows(TableSource& source, const Surveys& blank, const ImportContext& context,
                      StagedGraph& graph) {
  Surveys all = blank;
  std::mutex mutex;
  const auto survey = [&](Chunk& chunk, RowBuffer& /*buffer*/) {
    Surveys own = blank;
    source.Decode(chunk, [&](const RecordBatch& batch) {
      for (auto& [column, cells] : own) {
        for (size_t row = batch.begin; row < batch.end; ++row) {
          cells.Add(batch.columns[column]->AsText(row));
        }
      }
    });
    const std::lock_guard lock(mutex);
    for (const auto& [column, cells] : own) all.at(column).Add(cells);
  };
  context.unpacker.Forgive();
  for (size_t part = 0; part < source.parts(); ++part) {
    ReadInParallel(*source.OpenPart(part), context, graph, Destination(), survey);
  }
  return all;
}

}  // namespace

void SurveyColumns(TableSource& source, std::span<const Binding> bindings, Decimal decimal,
                   const ImportContext& context, StagedGraph& graph) {
  const Schema& schema = source.schema();
  if (!schema.written_as_text || context.corrections.column_types.contains(schema.name)) return;
  Surveys blank;
  for (size_t column = 0; column < bindings.size(); ++column) {
    if (HasGuessedType(bindings[column].role)) blank.emplace(column, decimal);
  }
  std::map<size_t, ColumnType>& corrected = context.corrections.column_types[schema.name];
  for (const auto& [column, cells] : SurveyAllRows(source, blank, context, graph)) {
    const ColumnType& guessed = schema.fields[column].type;
    ColumnType found = cells.Type();
    found.dictionary = guessed.dictionary;
    if (!AreReadAlike(found, guessed)) corrected[column] = found;
  }
  if (!corrected.empty()) throw ReadAgain();
}

}  // namespace gannet::internal
