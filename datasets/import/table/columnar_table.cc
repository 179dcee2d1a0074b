#include "datasets/import/table/columnar_table.h"

namespace gannet::internal {

void ColumnarTable::AddColumn(Field field, ColumnMaker make, uint64_t row_bytes) {
  schema_.fields.push_back(std::move(field));
  makers_.push_back(std::move(make));
  row_bytes_ += row_bytes;
}

std::vector<std::string> ColumnarTable::Describe(bool positional) const {
  return description_.empty() ? TableSource::Describe(positional) : description_;
}

std::unique_ptr<ChunkStream> ColumnarTable::OpenPart(size_t /*part*/) {
  return RowChunks(schema_.name, rows_, row_bytes_);
}

void ColumnarTable::Decode(Chunk& chunk, BatchVisitor visit) const {
  std::vector<std::unique_ptr<TableColumn>> owned;
  std::vector<TableColumn*> columns;
  for (const ColumnMaker& make : makers_) {
    owned.push_back(make());
    columns.push_back(owned.back().get());
  }
  visit({columns, chunk.begin, chunk.end});
}

}  // namespace gannet::internal
