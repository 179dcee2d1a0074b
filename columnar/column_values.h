#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

// Arrow's many types, reduced to the few that the importer tells apart.
namespace gannet::internal {

enum class CellType : uint8_t {
  kUnsupported,
  kNull,
  kBoolean,
  kInteger,
  kUnsigned,  // Of 64 bits.
  kFloat,     // Of 16 or 32 bits.
  kDouble,
  kDecimal,
  kDate,
  kTimestamp,
  kText,
};

enum class CellShape : uint8_t { kSingle, kList, kFixedList, kSparkVector };

struct ColumnarField {
  std::string name;
  std::string type_name;                   // In Arrow's words, for messages.
  CellType type = CellType::kUnsupported;  // Of the items, unless the shape is kSingle.
  CellShape shape = CellShape::kSingle;
  size_t width = 1;  // Of a kFixedList.
  bool dictionary = false;
};

// Cells of one type, in the one vector that suits it.
struct Cells {
  bool IsNull(size_t cell) const { return !nulls.empty() && nulls[cell] != 0; }

  CellType type = CellType::kNull;  // Never kDecimal: those come as integers, or else as text.
  std::vector<uint8_t> nulls;       // May be empty if there are none.
  // Also booleans, the bits of a kUnsigned, and dates and timestamps as seconds since 1970 UTC.
  std::vector<int64_t> integers;
  std::vector<double> reals;
  std::vector<std::string_view> texts;  // They point into the batch, or into `made_texts`.
  std::deque<std::string> made_texts;
};

// One column of a batch of rows. The lists [1, 2], null and [3] have the cells 1, 2, 3 and the rows
// {0, 2}, {.null = true} and {2, 1}.
struct ColumnValues {
  struct ListRow {
    size_t first = 0;
    size_t size = 0;
    bool null = false;
  };
  // A sparse vector has `width` items, of which only those at the indices are among the cells.
  struct SparseRow {
    size_t first_index = 0;
    int64_t width = -1;  // Negative for a dense vector.
  };

  Cells cells;
  std::vector<ListRow> lists;  // By row, unless the shape is kSingle.

  // Of a kSparkVector. The indices are unchecked.
  std::vector<SparseRow> sparse;
  std::vector<int64_t> indices;
};

}  // namespace gannet::internal
