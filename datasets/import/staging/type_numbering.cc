#include "datasets/import/staging/type_numbering.h"

#include <algorithm>
#include <set>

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

std::vector<std::string> TypeNumbering::Assign(RowLog& log, Spellings spellings) const {
  log.type_numbers.resize(numbers_.size());
  WordCounts words;
  bool numeric = true;
  for (const auto& [name, number] : numbers_) {
    const int64_t value = ParseInteger(name).value_or(-1);
    numeric &= value >= 0 && value <= kMaxTypeId;
    log.type_numbers[number] = static_cast<TypeId>(value);
    words[name] = 1;
  }
  if (numeric) return {};

  const std::map<std::string, std::string> unified = UnifySpellings(words, spellings, "types");
  std::set<std::string> distinct;
  for (const auto& [word, name] : unified) distinct.insert(name);
  std::vector<std::string> names(distinct.begin(), distinct.end());
  for (const auto& [word, number] : numbers_) {
    log.type_numbers[number] =
        static_cast<TypeId>(std::ranges::lower_bound(names, unified.at(word)) - names.begin());
  }
  return names;
}

}  // namespace gannet::internal
