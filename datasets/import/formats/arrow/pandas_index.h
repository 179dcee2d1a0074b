#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// pandas writes a frame's index first in CSV. In Parquet and Arrow it comes last or, if it is a
// range of numbers, only as metadata.
namespace gannet::internal {

struct IndexRange {
  // Whether it just numbers the rows, as it does in a frame that was never given an index.
  bool IsDefault() const;
  int64_t At(uint64_t row) const { return static_cast<int64_t>(start + row * step); }

  std::string name;  // As a stored column would be called.
  int64_t start = 0;
  int64_t step = 1;
  int64_t rows = 0;
};

struct PandasIndex {
  std::vector<std::string> columns;
  std::optional<IndexRange> range;
};

// Metadata that is not as pandas writes it gives no index.
PandasIndex ParsePandasIndex(const std::string& metadata);

// Such as __index_level_0__, which stands for no name.
bool IsUnnamedIndex(std::string_view column);

}  // namespace gannet::internal
