// Anything unusual, and every refusal, goes through the text of the cell and a TextColumn, so that
// those rules stand once. The usual values take a short cut to the same result.

#include "datasets/import/formats/arrow/arrow_columns.h"

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "datasets/import/formats/arrow/cell_text.h"
#include "datasets/import/table/text_column.h"

namespace gannet::internal {
namespace {

// A subclass gives AsText, and the other readings parse that.
class ParsedColumn : public TableColumn {
 public:
  explicit ParsedColumn(const CellReading& reading)
      : parser_(reading.type, &cell_, /*stride=*/0, reading.decimal, reading.text_ids) {}

  bool AsInteger(size_t row, int64_t& id) override { return Parser(row).AsInteger(0, id); }
  std::string_view AsName(size_t row) override {
    TableColumn& parser = Parser(row);
    Require(!cell_.empty(), "the id is null or empty");
    return parser.AsName(0);
  }
  float AsNumber(size_t row) override { return Parser(row).AsNumber(0); }
  std::optional<bool> AsBoolean(size_t row) override { return Parser(row).AsBoolean(0); }
  std::optional<Time> AsTime(size_t row) override { return Parser(row).AsTime(0); }
  List AsList(size_t row) override { return Parser(row).AsList(0); }
  std::span<const std::string_view> AsSet(size_t row) override { return Parser(row).AsSet(0); }

 private:
  TableColumn& Parser(size_t row) {
    cell_ = AsText(row);
    return parser_;
  }

  std::string_view cell_;
  TextColumn parser_;
};

class ConstantColumn final : public ParsedColumn {
 public:
  ConstantColumn(std::string_view text, const CellReading& reading)
      : ParsedColumn(reading), text_(text) {}

  std::string_view AsText(size_t /*row*/) override { return text_; }

 private:
  std::string_view text_;
};

class CellColumn final : public ParsedColumn {
 public:
  CellColumn(const Cells& cells, const CellReading& reading)
      : ParsedColumn(reading), cells_(cells) {}

  // Makes this cell row 0.
  void StartAt(size_t cell) { first_ = cell; }

  std::string_view AsText(size_t row) override { return CellText(cells_, first_ + row, text_); }

  bool AsInteger(size_t row, int64_t& id) override {
    constexpr double kWrittenInFull = 1e15;
    const size_t cell = first_ + row;
    if (IsInteger(cell)) {
      id = cells_.integers[cell];
      return true;
    }
    if (Is(CellType::kDouble, cell) && std::abs(cells_.reals[cell]) < kWrittenInFull) {
      id = static_cast<int64_t>(cells_.reals[cell]);
      return static_cast<double>(id) == cells_.reals[cell];
    }
    return ParsedColumn::AsInteger(row, id);
  }

  std::string_view AsName(size_t row) override {
    return IsInteger(first_ + row) ? AsText(row) : ParsedColumn::AsName(row);
  }

  float AsNumber(size_t row) override {
    const size_t cell = first_ + row;
    if (cells_.IsNull(cell)) return std::numeric_limits<float>::quiet_NaN();
    if (cells_.type == CellType::kDouble || cells_.type == CellType::kFloat) {
      const double number = cells_.reals[cell];
      const bool too_large = std::abs(number) > std::numeric_limits<float>::max();
      if (!too_large) return static_cast<float>(number);
    } else if (IsInteger(cell) || cells_.type == CellType::kBoolean) {
      // Text is rounded twice too.
      return static_cast<float>(static_cast<double>(cells_.integers[cell]));
    }
    return ParsedColumn::AsNumber(row);
  }

  std::optional<bool> AsBoolean(size_t row) override {
    const size_t cell = first_ + row;
    if (Is(CellType::kBoolean, cell)) return cells_.integers[cell] != 0;
    return ParsedColumn::AsBoolean(row);
  }

  std::optional<Time> AsTime(size_t row) override {
    const size_t cell = first_ + row;
    if (Is(CellType::kTimestamp, cell) || Is(CellType::kDate, cell) || IsInteger(cell)) {
      return cells_.integers[cell];
    }
    return ParsedColumn::AsTime(row);
  }

 private:
  bool Is(CellType type, size_t cell) const { return cells_.type == type && !cells_.IsNull(cell); }
  bool IsInteger(size_t cell) const {
    return Is(CellType::kInteger, cell) ||
           (Is(CellType::kUnsigned, cell) && cells_.integers[cell] >= 0);
  }

  const Cells& cells_;
  size_t first_ = 0;
  std::string text_;
};

class ListColumn final : public ParsedColumn {
 public:
  ListColumn(const ColumnValues& values, const CellReading& reading)
      : ParsedColumn(reading),
        values_(values),
        separator_(reading.separator),
        items_(values.cells, reading),
        dense_items_(dense_, reading) {}

  std::string_view AsText(size_t row) override {
    if (values_.lists[row].null) return "";
    if (!separator_.empty()) return Joined(row);
    // As Python prints a list.
    const List list = AsList(row);
    const std::string_view quote = values_.cells.type == CellType::kText ? "'" : "";
    text_.assign(1, '[');
    for (size_t i = 0; i < list.size; ++i) {
      if (i > 0) text_ += ", ";
      const std::string_view item = list.items.AsText(i);
      text_.append(quote).append(item.empty() && quote.empty() ? "nan" : item).append(quote);
    }
    return text_ += ']';
  }

  List AsList(size_t row) override {
    const ColumnValues::ListRow& list = values_.lists[row];
    if (list.null) return ParsedColumn::AsList(row);
    if (!values_.sparse.empty() && values_.sparse[row].width >= 0) return Densified(row);
    items_.StartAt(list.first);
    return {items_, list.size};
  }

  std::span<const std::string_view> AsSet(size_t row) override {
    const ColumnValues::ListRow& list = values_.lists[row];
    if (member_texts_.size() < list.size) member_texts_.resize(list.size);
    members_.clear();
    for (size_t i = 0; i < list.size; ++i) {
      const std::string_view member = CellText(values_.cells, list.first + i, member_texts_[i]);
      if (!member.empty()) members_.push_back(member);
    }
    return members_;
  }

 private:
  std::string_view Joined(size_t row) {
    text_.clear();
    for (const std::string_view member : AsSet(row)) {
      if (member.find(separator_) != std::string_view::npos) {
        Fail(ErrorCode::kInvalidArgument, "the class ", Quoted(member),
             " has the --label-separator in its name; choose another");
      }
      text_.append(text_.empty() ? "" : separator_).append(member);
    }
    return text_;
  }

  List Densified(size_t row) {
    const ColumnValues::ListRow& list = values_.lists[row];
    const ColumnValues::SparseRow& sparse = values_.sparse[row];
    RequireInRange("the size of a sparse vector", sparse.width, 0, kMaxColumns);
    dense_.reals.assign(sparse.width, 0);
    for (size_t i = 0; i < list.size; ++i) {
      const int64_t index = values_.indices[sparse.first_index + i];
      RequireInRange("an index of this sparse vector", index, 0, sparse.width - 1);
      dense_.reals[index] = values_.cells.reals[list.first + i];
    }
    return {dense_items_, dense_.reals.size()};
  }

  const ColumnValues& values_;
  std::string_view separator_;
  CellColumn items_;
  // The rest is of the row that was read last.
  Cells dense_{.type = CellType::kDouble};
  CellColumn dense_items_;
  std::string text_;
  std::vector<std::string> member_texts_;
  std::vector<std::string_view> members_;
};

}  // namespace

std::unique_ptr<TableColumn> NewArrowColumn(const ColumnValues& values,
                                            const CellReading& reading) {
  if (values.lists.empty()) return std::make_unique<CellColumn>(values.cells, reading);
  return std::make_unique<ListColumn>(values, reading);
}

std::unique_ptr<TableColumn> NewConstantColumn(std::string_view text, const CellReading& reading) {
  return std::make_unique<ConstantColumn>(text, reading);
}

}  // namespace gannet::internal
