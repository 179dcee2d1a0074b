#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/prefetch.h"
#include "gannet/graph_builder.h"
#include "graph_engine/build/scratch.h"

// Nodes or edges as they were given, column by column. A key is a node's id or, in a graph with
// names, the number of its name in the NameTable.
namespace gannet::internal {

void CheckWeight(float weight);

// Rows that one thread gathers in memory. A column ends with its last value that is not the
// default.
struct RowBatch {
  // A call that throws adds nothing.
  void Add(const NewNode& node);
  void Add(const NewEdge& edge);
  void Clear();

  uint64_t size = 0;
  std::vector<int64_t> keys;  // One for a node; source and target for an edge.
  std::vector<uint16_t> types;
  std::vector<float> weights;
  std::vector<Time> created;
  std::vector<Time> removed;
  std::vector<uint64_t> handles;  // One more than the offset in `values`, or 0.
  std::vector<std::byte> values;
};

// A column that takes no space while it has only the default.
template <class T, auto kDefault>
class LazyColumn {
 public:
  explicit LazyColumn(const Scratch& scratch) : spool_(scratch) {}

  void Append(uint64_t first_row, std::span<const T> values) {
    if (values.empty()) return;
    while (spool_.size() / sizeof(T) < first_row) spool_.Put(static_cast<T>(kDefault));
    spool_.Append(std::as_bytes(values));
  }
  void Seal() {
    spool_.Seal();
    values_ = spool_.View<T>();
  }
  bool used() const { return spool_.size() != 0; }
  T operator[](uint64_t row) const {
    return row < values_.size() ? values_[row] : static_cast<T>(kDefault);
  }

 private:
  Spool spool_;
  std::span<const T> values_;
};

// All the rows of one table. They are appended, then sealed, then read.
class RowLog {
 public:
  explicit RowLog(const Scratch& scratch);

  void Append(RowBatch& batch);
  // Gives the batch's values to rows that were appended without any.
  void AppendValues(uint64_t first_row, RowBatch& batch);
  // For messages: the rows from `first_row` on came from these lines of the file.
  void NoteLines(uint64_t first_row, const std::string& file, int64_t first_line,
                 std::span<const uint32_t> line_offsets);
  void Seal();

  uint64_t size() const { return size_; }
  std::span<const int64_t> keys() const { return keys_.View<int64_t>(); }
  TypeId Type(uint64_t row) const {
    return type_numbers.empty() ? types[row] : type_numbers[types[row]];
  }
  // For UnpackValues.
  const std::byte* Values(uint64_t handle) const {
    return handle == 0 ? nullptr : values_.View().data() + handle - 1;
  }
  // Any handle will do.
  void PrefetchValues(uint64_t handle) const {
    constexpr uint64_t kUsualBytes = 48;
    if (handle == 0 || handle > values_.size()) return;
    Prefetch(Values(handle));
    Prefetch(Values(std::min(handle + kUsualBytes, values_.size())));
  }
  // Such as "edges.csv, line 7: ", or empty if no lines were noted.
  std::string Where(uint64_t row) const;

  LazyColumn<uint16_t, 0> types;
  std::vector<TypeId> type_numbers;  // If not empty, what each entry of `types` is stored as.
  LazyColumn<float, 1> weights;
  LazyColumn<Time, kAlways> created;
  LazyColumn<Time, kNever> removed;
  LazyColumn<uint64_t, 0> handles;

 private:
  // From this row until the next entry, each row is one line after the last. Line 0 is unknown.
  struct Origin {
    uint64_t row;
    int64_t line;
    uint64_t file;
  };

  uint64_t size_ = 0;
  Spool keys_;
  Spool values_;
  Spool origins_;
  std::vector<std::string> files_;
};

}  // namespace gannet::internal
