#include "datasets/import/formats/arrow/pandas_index.h"

#include <simdjson.h>

namespace gannet::internal {
namespace {

std::optional<IndexRange> ParseIndexRange(simdjson::dom::element described) {
  IndexRange range;
  int64_t stop = 0;
  int64_t length = 0;
  if (described["start"].get(range.start) != simdjson::SUCCESS ||
      described["stop"].get(stop) != simdjson::SUCCESS ||
      described["step"].get(range.step) != simdjson::SUCCESS || range.step == 0 ||
      __builtin_sub_overflow(stop, range.start, &length) || length == INT64_MIN) {
    return std::nullopt;
  }
  range.rows = length / range.step + (length % range.step != 0 ? 1 : 0);
  std::string_view name;
  const bool named = described["name"].get(name) == simdjson::SUCCESS;
  range.name = named ? name : "__index_level_0__";
  return range;
}

}  // namespace

bool IndexRange::IsDefault() const { return IsUnnamedIndex(name) && start == 0 && step == 1; }

PandasIndex ParsePandasIndex(const std::string& metadata) {
  PandasIndex index;
  simdjson::dom::parser parser;
  simdjson::dom::array levels;
  if (parser.parse(metadata)["index_columns"].get(levels) != simdjson::SUCCESS) return index;
  for (const simdjson::dom::element level : levels) {
    if (std::string_view column; level.get(column) == simdjson::SUCCESS) {
      index.columns.emplace_back(column);
    } else {
      index.range = ParseIndexRange(level);
    }
  }
  return index;
}

bool IsUnnamedIndex(std::string_view column) {
  return column.starts_with("__index_level_") && column.ends_with("__");
}

}  // namespace gannet::internal
