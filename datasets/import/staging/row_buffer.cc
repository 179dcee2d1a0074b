#include "datasets/import/staging/row_buffer.h"

#include <algorithm>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"
#include "graph_engine/build/name_table.h"
#include "graph_engine/build/values.h"
#include "graph_engine/dtype.h"

namespace gannet::internal {
namespace {

void SetRank(std::vector<int64_t>& extents, size_t rank) {
  Require(extents.empty() || extents.size() == rank, "a feature has ", extents.size(),
          " coordinates for each number in one row, and ", rank, " in another");
  extents.resize(rank);
}

}  // namespace

void ValueStats::Add(const FeatureValue& value) {
  const int64_t count = CountOf(value);
  ++values;
  nonzeros += CountNonZero(value.dtype, value.bytes.data(), count);
  dtypes |= 1U << static_cast<int>(value.dtype);
  timed |= value.created != kAlways || value.removed != kNever;
  if (count == 0) return;
  SetRank(extents, std::max<size_t>(1, value.indices.size() / count));
  if (value.indices.empty()) extents[0] = std::max(extents[0], count);
  for (size_t i = 0; i < value.indices.size(); ++i) {
    RequireInRange("an index", value.indices[i], 0, INT64_MAX - 1);
    int64_t& extent = extents[i % extents.size()];
    extent = std::max(extent, value.indices[i] + 1);
  }
}

void ValueStats::Add(const ValueStats& other) {
  values += other.values;
  nonzeros += other.nonzeros;
  dtypes |= other.dtypes;
  timed |= other.timed;
  if (!other.extents.empty()) SetRank(extents, other.extents.size());
  for (size_t i = 0; i < other.extents.size(); ++i) {
    extents[i] = std::max(extents[i], other.extents[i]);
  }
}

TypeId TypeNames::Number(std::string_view name) {
  const std::lock_guard lock(mutex_);
  const TypeId number = numbers_.emplace(name, static_cast<TypeId>(numbers_.size())).first->second;
  Require(number <= kMaxTypeId, "there are more than ", kMaxTypeId + 1, " types");
  return number;
}

std::vector<std::string> TypeNames::Assign(RowLog& log) const {
  std::vector<std::string> names;
  std::vector<TypeId> own(numbers_.size());
  bool numeric = true;
  log.type_numbers.resize(numbers_.size());
  for (const auto& [name, number] : numbers_) {
    const int64_t value = ParseInteger(name).value_or(-1);
    numeric &= value >= 0 && value <= kMaxTypeId;
    own[number] = static_cast<TypeId>(value);
    log.type_numbers[number] = static_cast<TypeId>(names.size());
    names.push_back(name);
  }
  if (!numeric) return names;
  log.type_numbers = own;
  return {};
}

int64_t Batch::Key(std::string_view id) {
  if (!named_) {
    if (const std::optional<int64_t> number = ParseInteger(id)) return *number;
  }
  Require(!id.empty(), "the id is empty");
  if (!named_) throw NeedNames{Quoted(id)};
  names.push_back({name_text.size(), static_cast<uint32_t>(id.size()), NameTable::Hash(id)});
  name_text += id;
  return std::ssize(names) - 1;
}

TypeId Batch::Type(Scope scope, std::string_view name) {
  auto& known = known_types_[static_cast<int>(scope)];
  if (const auto found = known.find(name); found != known.end()) return found->second;
  return known[std::string(name)] = types_[static_cast<int>(scope)].Number(name);
}

void Batch::Survey(Rows& to, std::span<const FeatureValue> values) {
  for (const FeatureValue& value : values) {
    CheckValue(value);
    if (value.feature >= std::ssize(to.stats)) to.stats.resize(value.feature + 1);
    to.stats[value.feature].Add(value);
  }
}

void Batch::Clear() {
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
