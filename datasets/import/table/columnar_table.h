#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// A table whose columns can be read at any row, because they are in memory or in a mapped file.
class ColumnarTable final : public TableSource {
 public:
  // Each thread makes columns of its own.
  using ColumnMaker = std::function<std::unique_ptr<TableColumn>()>;

  // `schema` has no fields yet.
  ColumnarTable(Schema schema, uint64_t rows) : schema_(std::move(schema)), rows_(rows) {}

  // `row_bytes` is roughly what the column takes for one row, and sets the size of a chunk.
  void AddColumn(Field field, ColumnMaker make, uint64_t row_bytes = 8);
  // A line for the summary. Without any, the summary has the table's name.
  void AddDescription(std::string line) { description_.push_back(std::move(line)); }

  const Schema& schema() const override { return schema_; }
  std::vector<std::string> Describe(bool positional) const override;
  std::unique_ptr<ChunkStream> OpenPart(size_t part) override;
  void Decode(Chunk& chunk, BatchVisitor visit) const override;

 private:
  Schema schema_;
  uint64_t rows_;
  uint64_t row_bytes_ = 0;
  std::vector<ColumnMaker> makers_;
  std::vector<std::string> description_;
};

}  // namespace gannet::internal
