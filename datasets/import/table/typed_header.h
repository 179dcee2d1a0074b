#pragma once

#include "datasets/import/table/schema.h"

namespace gannet::internal {

// Neo4j, Neptune, RecBole and others declare a column's use or type in its header, as in
// ":START_ID(User)", "~from" or "age:int". This moves those declarations from the fields' names to
// their roles and kinds, and to the schema's relation.
void ReadTypedHeader(Schema& schema, TableKind table);

}  // namespace gannet::internal
