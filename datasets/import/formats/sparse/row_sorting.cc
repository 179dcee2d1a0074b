#include "datasets/import/formats/sparse/row_sorting.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/fail.h"

namespace gannet::internal {
namespace {

// The first `size` values, as an array that owns the table.
template <class T>
NpyArray ArrayOfTable(const std::string& name, Table<T> table, int64_t size) {
  const auto owner = std::make_shared<Table<T>>(std::move(table));
  const std::string_view bytes(reinterpret_cast<const char*>(owner->data()), size * sizeof(T));
  return NpyArray::Vector(name, {bytes, owner}, DTypeOf<T>());
}

// `ends` has the end of each row, and gets its start. Returns the number of entries that are left.
int64_t MergeRepeats(RepeatedEntries repeats, std::span<int64_t> ends, Table<int64_t>& columns,
                     Table<float>& values) {
  std::vector<std::pair<int64_t, float>> row;
  int64_t from = 0;
  int64_t to = 0;
  for (int64_t& end : ends) {
    row.clear();
    for (; from < end; ++from) row.emplace_back(columns[from], values[from]);
    std::ranges::sort(row);
    end = to;
    for (size_t i = 0; i < row.size(); ++i) {
      const auto [column, value] = row[i];
      const bool repeat = i > 0 && column == row[i - 1].first;
      if (repeat && repeats == RepeatedEntries::kSum) {
        values[to - 1] += value;
      } else if (!repeat || repeats == RepeatedEntries::kKeep || value != row[i - 1].second) {
        columns[to] = column;
        values[to++] = value;
      }
    }
  }
  return to;
}

}  // namespace

SparseArray SortIntoRows(const MatrixToSort& matrix,
                         absl::FunctionRef<void(EntryVisitor)> for_each_entry, Scratch& scratch) {
  Table<int64_t> offsets(scratch, matrix.rows + 1);
  for_each_entry([&](const MatrixEntry& entry) {
    Require(entry.row >= 0 && entry.row < matrix.rows && entry.column >= 0 &&
                entry.column < matrix.columns,
            matrix.name, " has an entry at (", entry.row, ", ", entry.column,
            "), outside its shape (", matrix.rows, ", ", matrix.columns, ")");
    ++offsets[entry.row + 1];
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  // One to spare, since a mapping cannot be empty.
  Table<int64_t> columns(scratch, offsets[matrix.rows] + 1);
  Table<float> values(scratch, offsets[matrix.rows] + 1);
  for_each_entry([&](const MatrixEntry& entry) {
    const int64_t place = offsets[entry.row]++;
    columns[place] = entry.column;
    values[place] = static_cast<float>(entry.value);
  });
  const std::span ends(offsets.data(), matrix.rows);
  const int64_t entries = MergeRepeats(matrix.repeats, ends, columns, values);
  offsets[matrix.rows] = entries;
  return {ArrayOfTable(matrix.name, std::move(offsets), matrix.rows + 1),
          ArrayOfTable(matrix.name, std::move(columns), entries),
          ArrayOfTable(matrix.name, std::move(values), entries), matrix.columns};
}

SparseArray SortIntoRows(const MatrixToSort& matrix, Spool& entries, Scratch& scratch) {
  entries.Seal();
  const auto for_each_entry = [&](EntryVisitor visit) {
    for (const MatrixEntry& entry : entries.View<MatrixEntry>()) visit(entry);
  };
  return SortIntoRows(matrix, for_each_entry, scratch);
}

void ChargeDeclaredNodes(const std::string& file, int64_t nodes, Unpacker& unpacker) {
  constexpr int64_t kMostNodes = int64_t{UINT32_MAX} - 1;
  constexpr int64_t kBytesOfANode = 40;
  Require(nodes >= 0 && nodes <= kMostNodes, file, " declares ", nodes, " nodes, and the limit is ",
          kMostNodes);
  unpacker.Charge(Text(file, ", which declares ", nodes, " nodes,"), nodes * kBytesOfANode);
}

}  // namespace gannet::internal
