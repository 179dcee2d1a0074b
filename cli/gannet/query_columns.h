#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gannet/graph_info.h"
#include "graph_engine/schema.h"

// What a word after --features or --edge-features stands for. The results point into the GraphInfo.
namespace gannet::cli {

// A whole feature, or one of its columns.
struct FeatureSlice {
  const FeatureInfo* feature;
  int64_t first;
  int64_t width;
  std::span<const ColumnInfo> columns;

  bool IsFor(TypeId type) const { return internal::IsForType(*feature, type); }
  bool Holds(ColumnKind kind) const { return columns.size() == 1 && columns[0].kind == kind; }
};

struct FeatureChoice {
  std::vector<FeatureSlice> slices;
  bool by_type = false;  // The word leaves out the type, and each type may have a slice of its own.

  // The first slice that the type has, or null.
  const FeatureSlice* For(TypeId type) const;
};

// The word is tried as a feature's name, its number, each type's TYPE:WORD, and then a column's
// name with or without its type. Throws kNotFound.
FeatureChoice ChooseFeature(const GraphInfo& info, internal::Scope scope, const std::string& word);

// A slice for each column. A feature whose columns have no names is one slice.
std::vector<FeatureSlice> SlicesOfColumns(const FeatureInfo& feature);

}  // namespace gannet::cli
