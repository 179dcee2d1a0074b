#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace gannet {

// Several numbers under one key. In CSV each has a column, called `prefix` and then its name or,
// without names, its place from 0. In JSON they are an object or, without names, an array.
struct NumberList {
  std::vector<float> values;
  std::string prefix;
  std::span<const std::string> names;  // Borrowed.
};

// A list of strings is an array in JSON, and one cell with semicolons between them in CSV.
struct RowField {
  std::string key;
  std::variant<int64_t, float, std::string, std::vector<std::string>, NumberList> value;
};

// One line of a file of predictions. Every row of a file has the same fields.
using Row = std::vector<RowField>;

}  // namespace gannet
