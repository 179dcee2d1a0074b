#include "datasets/import/staging/row_buffer.h"

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"
#include "graph_engine/build/name_table.h"

namespace gannet::internal {

int64_t RowBuffer::Key(std::string_view id, std::string_view prefix) {
  if (!named_) {
    if (const std::optional<int64_t> number = ParseInteger(id)) return *number;
  }
  Require(!id.empty(), "the id is empty");
  if (!named_) throw NeedNames{Quoted(id)};
  const size_t begin = name_text.size();
  name_text.append(prefix).append(id);
  const std::string_view name = std::string_view(name_text).substr(begin);
  names.push_back({begin, static_cast<uint32_t>(name.size()), NameTable::Hash(name)});
  return std::ssize(names) - 1;
}

bool RowBuffer::IsOneNode(int64_t key, int64_t other) const {
  const auto name = [&](int64_t of) {
    return std::string_view(name_text).substr(names[of].begin, names[of].size);
  };
  return named_ ? name(key) == name(other) : key == other;
}

TypeId RowBuffer::Type(Scope scope, std::string_view name) {
  auto& known = known_types_[static_cast<int>(scope)];
  if (const auto found = known.find(name); found != known.end()) return found->second;
  return known[std::string(name)] = types_[static_cast<int>(scope)].Number(name);
}

void RowBuffer::Survey(Rows& to, std::span<const FeatureValue> values) {
  for (const FeatureValue& value : values) {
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
