#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/spellings.h"
#include "graph_engine/build/rows.h"

namespace gannet::internal {

// Numbers the types of nodes or of edges as they come. Thread-safe.
class TypeNumbering {
 public:
  TypeId Number(std::string_view name);
  // Gives the log its `type_numbers`. Returns the names by stored type, or none if all are numbers.
  std::vector<std::string> Assign(RowLog& log, Spellings spellings) const;

 private:
  std::mutex mutex_;
  std::map<std::string, TypeId, std::less<>> numbers_;
};

using TypeNumberings = std::array<TypeNumbering, 2>;  // By Scope.

}  // namespace gannet::internal
