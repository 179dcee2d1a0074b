#include "datasets/import/staging/type_numbering.h"

#include "base/fail.h"
#include "datasets/import/table/cell_parsing.h"
#include "graph_engine/schema.h"

namespace gannet::internal {

TypeId TypeNumbering::Number(std::string_view name) {
  const std::lock_guard lock(mutex_);
  const TypeId number = numbers_.emplace(name, static_cast<TypeId>(numbers_.size())).first->second;
  Require(number <= kMaxTypeId, "there are more than ", kMaxTypeId + 1, " types");
  return number;
}

std::vector<std::string> TypeNumbering::Assign(RowLog& log) const {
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

}  // namespace gannet::internal
