#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "columnar/plugin_interface.h"
#include "datasets/import/formats/arrow/hive_folders.h"
#include "datasets/import/formats/arrow/pandas_index.h"
#include "datasets/import/io/input_file.h"

namespace gannet::internal {

// By its first bytes, after any gzip or the like. It throws for the variants that cannot be read.
std::optional<ColumnarFormat> ColumnarFormatOf(const InputFile& file, Unpacker& unpacker);

// A column's name, and how many columns before it have that name too.
using ColumnKey = std::pair<std::string, int>;

// Some rows of a part.
struct PartRows {
  uint64_t first = 0;
  std::unique_ptr<ColumnarBatch> batch;
};

// One open file of a table, with the columns that it would have as CSV: the index of pandas, those
// that it stores, and those of its Hive folders.
class ArrowPart {
 public:
  enum class Origin : uint8_t { kStored, kIndexRange, kFolder };
  struct Column {
    ColumnKey key;
    ColumnarField field;
    Origin origin = Origin::kStored;
    int stored = 0;    // Its place in the file.
    std::string text;  // Of a folder.
  };

  // Reads some columns in order, and charges what they unpack to. It must not outlive its part.
  class Reader {
   public:
    double ShareRead() const { return batches_->ShareRead(); }
    // Null at the end.
    std::shared_ptr<const PartRows> Next();
    // Of a column that was asked for and is not a folder's. Thread-safe.
    ColumnValues Values(const PartRows& rows, const Column& column) const;

   private:
    friend class ArrowPart;
    explicit Reader(const ArrowPart& part) : part_(part) {}

    const ArrowPart& part_;
    std::vector<int> stored_;
    std::unique_ptr<ColumnarReader> batches_;
    uint64_t rows_read_ = 0;
    bool sampling_ = false;
    int64_t text_bytes_ = 0;
    int64_t charged_ = 0;
  };

  // An index that only numbers the rows is a column only with `default_index`. It borrows `memory`
  // and `unpacker`.
  ArrowPart(const InputFile& file, std::span<const HiveValue> folders, bool default_index,
            DecodingMemory& memory, Unpacker& unpacker);

  const std::string& name() const { return name_; }
  ColumnarFormat format() const { return format_; }
  const std::vector<Column>& columns() const { return columns_; }
  // Null if the part lacks it.
  const Column* Find(const ColumnKey& key) const;

  // Null columns are skipped. A sample fetches less at a time, and is not charged.
  std::unique_ptr<Reader> Read(std::span<const Column* const> wanted, bool sampling) const;

 private:
  void AddIndexAndStoredColumns(bool default_index);
  void Add(Column column);

  std::string name_;
  Unpacker& unpacker_;
  ColumnarFormat format_;
  std::unique_ptr<ColumnarFile> file_;
  IndexRange range_;
  std::vector<Column> columns_;
  std::map<ColumnKey, size_t> places_;
  std::map<std::string, int> name_counts_;
};

}  // namespace gannet::internal
