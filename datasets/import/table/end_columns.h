#pragma once

#include "datasets/import/table/table_source.h"

// Finds an edge table's source and target where no flag and no usual name has.
namespace gannet::internal {

// By the types of the relation, as with the columns "paper" and "author_id".
void BindEndsByType(const Schema& schema, const Relation& relation, PartialRoles& roles);

// By words such as "orig" and "dest", and otherwise the first columns that have no other use.
// Throws where the first may be the edge's own id.
void GuessEnds(const Schema& schema, PartialRoles& roles);

}  // namespace gannet::internal
