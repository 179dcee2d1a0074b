#pragma once

#include <span>

#include "datasets/import/staging/staged_graph.h"
#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// Reads all of a text table to find the types of its columns of values. Where one differs from what
// the first rows showed, it corrects the import's view and throws ReadAgain. So no column's type
// depends on the order of the rows. A table is surveyed at most once.
void SurveyColumns(TableSource& source, std::span<const Binding> bindings, Decimal decimal,
                   const ImportContext& context, StagedGraph& graph);

}  // namespace gannet::internal
