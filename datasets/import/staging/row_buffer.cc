#include "datasets/import/staging/row_buffer.h"

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"
#include "graph_engine/build/name_table.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {

int64_t RowBuffer::Key(std::string_view id) {
  if (!named_) {
    if (const std::optional<int64_t> number = ParseInteger(id)) return *number;
  }
  Require(!id.empty(), "the id is empty");
  if (!named_) throw NeedNames{Quoted(id)};
  names.push_back({name_text.size(), static_cast<uint32_t>(id.size()), NameTable::Hash(id)});
  name_text += id;
  return std::ssize(names) - 1;
}

TypeId RowBuffer::Type(Scope scope, std::string_view name) {
  auto& known = known_types_[static_cast<int>(scope)];
  if (const auto found = known.find(name); found != known.end()) return found->second;
  return known[std::string(name)] = types_[static_cast<int>(scope)].Number(name);
}

void RowBuffer::Survey(Rows& to, std::span<const FeatureValue> values) {
  for (const FeatureValue& value : values) {
    CheckValue(value);
    if (value.feature >= std::ssize(to.stats)) to.stats.resize(value.feature + 1);
    to.stats[value.feature].Add(value);
  }
}

void RowBuffer::Clear() {
  line = 0;
  for (Rows* rows : {&nodes, &edges}) {
    rows->rows.Clear();
    rows->lines.clear();
    rows->stats.clear();
  }
  names.clear();
  name_text.clear();
}

}  // namespace gannet::internal
