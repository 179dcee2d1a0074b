#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "datasets/import/table/schema.h"
#include "datasets/import/table/table_column.h"

namespace gannet::internal {

// A column of cells of text, each parsed when it is read.
class TextColumn final : public TableColumn {
 public:
  // It borrows `type` and `cells`. Row i is cells[i * stride], so that the columns of a batch can
  // share one array. With `text_ids`, no id is suspected of being a mistyped integer.
  TextColumn(const ColumnType& type, const std::string_view* cells, size_t stride = 1,
             Decimal decimal = Decimal::kDetect, bool text_ids = false);
  TextColumn(TextColumn&&) noexcept;
  ~TextColumn() override;

  std::string_view AsText(size_t row) override { return cells_[row * stride_]; }
  bool AsInteger(size_t row, int64_t& id) override;
  std::string_view AsName(size_t row) override;
  float AsNumber(size_t row) override;
  std::optional<bool> AsBoolean(size_t row) override;
  std::optional<Time> AsTime(size_t row) override;
  List AsList(size_t row) override;
  std::span<const std::string_view> AsSet(size_t row) override;

 private:
  struct Items;

  const ColumnType& type_;
  const std::string_view* cells_;
  size_t stride_;
  Decimal decimal_;
  bool text_ids_;
  std::string name_;  // Of the id that was last spelt anew.
  std::vector<std::string_view> set_;
  std::unique_ptr<Items> items_;  // Of the list that was read last.
};

}  // namespace gannet::internal
