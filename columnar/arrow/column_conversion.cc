#include "columnar/arrow/column_conversion.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>
#include <arrow/util/string.h>
#include <arrow/util/ubsan.h>

#include <algorithm>
#include <array>

#include "base/fail.h"

namespace gannet::internal {
namespace {

using arrow::Type;

constexpr int64_t kSecondsInDay = 86400;

// The order of the fields of Spark ML's VectorUDT.
enum SparkField : uint8_t { kSparkType, kSparkSize, kSparkIndices, kSparkValues };

template <class To, class From>
const To& As(const From& value) {
  return static_cast<const To&>(value);
}

bool IsUuid(const arrow::DataType& type) {
  return type.id() == Type::EXTENSION &&
         As<arrow::ExtensionType>(type).extension_name() == "arrow.uuid";
}

// An extension type is read as what stores it.
// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): a schema or a batch owns the argument.
const arrow::DataType& StorageOf(const arrow::DataType& type) {
  if (type.id() != Type::EXTENSION || IsUuid(type)) return type;
  return StorageOf(*As<arrow::ExtensionType>(type).storage_type());
}

const arrow::Array& StorageOf(const arrow::Array& array) {
  if (array.type_id() != Type::EXTENSION || IsUuid(*array.type())) return array;
  return StorageOf(*As<arrow::ExtensionArray>(array).storage());
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

CellType CellTypeOf(const arrow::DataType& declared) {
  const arrow::DataType& type = StorageOf(declared);
  const Type::type id = type.id();
  if (id == Type::DICTIONARY) return CellTypeOf(*As<arrow::DictionaryType>(type).value_type());
  if (id == Type::NA) return CellType::kNull;
  if (id == Type::BOOL) return CellType::kBoolean;
  if (id == Type::UINT64) return CellType::kUnsigned;
  if (arrow::is_integer(id)) return CellType::kInteger;
  if (id == Type::DOUBLE) return CellType::kDouble;
  if (arrow::is_floating(id)) return CellType::kFloat;
  if (arrow::is_decimal(id)) return CellType::kDecimal;
  if (id == Type::DATE32 || id == Type::DATE64) return CellType::kDate;
  if (id == Type::TIMESTAMP) return CellType::kTimestamp;
  if (arrow::is_string(id) || id == Type::STRING_VIEW || IsUuid(type)) return CellType::kText;
  return CellType::kUnsupported;
}

bool IsList(Type::type id) {
  return id == Type::LIST || id == Type::LARGE_LIST || id == Type::FIXED_SIZE_LIST ||
         id == Type::LIST_VIEW || id == Type::LARGE_LIST_VIEW;
}

bool IsSparkVector(const arrow::DataType& type) {
  if (type.id() != Type::STRUCT || type.num_fields() != 4) return false;
  const auto has = [&](SparkField place, const char* name, Type::type id) {
    return type.field(place)->name() == name && type.field(place)->type()->id() == id;
  };
  const auto item = [&](SparkField place) {
    return type.field(place)->type()->field(0)->type()->id();
  };
  return has(kSparkType, "type", Type::INT8) && has(kSparkSize, "size", Type::INT32) &&
         has(kSparkIndices, "indices", Type::LIST) && item(kSparkIndices) == Type::INT32 &&
         has(kSparkValues, "values", Type::LIST) && item(kSparkValues) == Type::DOUBLE;
}

// Calls `visit` with the array as its own class.
template <class Visitor>
auto VisitList(const arrow::Array& array, const Visitor& visit) {
  switch (array.type_id()) {
    case Type::LIST:
      return visit(As<arrow::ListArray>(array));
    case Type::LARGE_LIST:
      return visit(As<arrow::LargeListArray>(array));
    case Type::LIST_VIEW:
      return visit(As<arrow::ListViewArray>(array));
    case Type::LARGE_LIST_VIEW:
      return visit(As<arrow::LargeListViewArray>(array));
    default:
      return visit(As<arrow::FixedSizeListArray>(array));
  }
}

// The rows of an array of lists, and just those items that they refer to.
std::shared_ptr<arrow::Array> SplitLists(const arrow::Array& array,
                                         std::vector<ColumnValues::ListRow>& rows) {
  return VisitList(array, [&](const auto& lists) {
    size_t begin = lists.values()->length();
    size_t end = 0;
    rows.resize(lists.length());
    for (int64_t i = 0; i < lists.length(); ++i) {
      ColumnValues::ListRow& row = rows[i];
      row.null = lists.IsNull(i);
      if (row.null || lists.value_length(i) == 0) continue;
      row.first = lists.value_offset(i);
      row.size = lists.value_length(i);
      begin = std::min(begin, row.first);
      end = std::max(end, row.first + row.size);
    }
    begin = std::min(begin, end);
    for (ColumnValues::ListRow& row : rows) {
      if (row.size > 0) row.first -= begin;
    }
    return lists.values()->Slice(static_cast<int64_t>(begin), static_cast<int64_t>(end - begin));
  });
}

// Which values of an array to take: all in order or, for a dictionary, those that its codes name.
class Selection {
 public:
  explicit Selection(const arrow::Array& array) : array_(array) {
    if (array.type_id() == Type::DICTIONARY) codes_ = &As<arrow::DictionaryArray>(array);
  }

  size_t size() const { return array_.length(); }
  const arrow::Array& values() const { return codes_ ? StorageOf(*codes_->dictionary()) : array_; }

  // Calls visit(cell, index into values()) for each cell that is not null.
  template <class Visitor>
  void ForEach(const Visitor& visit) const {
    const int64_t count = array_.length();
    if (codes_ == nullptr && array_.null_count() == 0) {
      for (int64_t cell = 0; cell < count; ++cell) visit(cell, cell);
      return;
    }
    const arrow::Array& all = values();
    for (int64_t cell = 0; cell < count; ++cell) {
      if (array_.IsNull(cell)) continue;
      const int64_t index = codes_ != nullptr ? codes_->GetValueIndex(cell) : cell;
      if (all.IsValid(index)) visit(cell, index);
    }
  }

  template <class T, class Getter>
  void Gather(std::vector<T>& into, const Getter& get) const {
    into.resize(size());
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number here.
    ForEach([&](int64_t cell, int64_t index) { into[cell] = static_cast<T>(get(index)); });
  }

  // For values that are stored as an array of `Stored`, which a file need not have aligned.
  template <class Stored, class T>
  void Copy(std::vector<T>& into) const {
    const auto* stored = values().data()->GetValues<Stored>(1);
    Gather(into, [stored](int64_t index) { return arrow::util::SafeLoad(stored + index); });
  }

  std::vector<uint8_t> Nulls() const {
    if (array_.null_count() == 0 && values().null_count() == 0) return {};
    std::vector<uint8_t> nulls(size(), 1);
    ForEach([&](int64_t cell, int64_t /*index*/) { nulls[cell] = 0; });
    return nulls;
  }

 private:
  const arrow::Array& array_;
  const arrow::DictionaryArray* codes_ = nullptr;
};

// Rounds down, also before 1970, as dropping the fraction of a written time does.
void ToSeconds(std::vector<int64_t>& times, int64_t in_second) {
  for (int64_t& time : times) time = time / in_second - (time % in_second < 0 ? 1 : 0);
}

int64_t TicksInSecond(arrow::TimeUnit::type unit) {
  constexpr std::array<int64_t, 4> kTicks{1, 1'000, 1'000'000, 1'000'000'000};
  return kTicks.at(unit);
}

template <class Array>
void GatherTexts(const Selection& selection, Cells& cells) {
  const auto& strings = As<Array>(selection.values());
  selection.Gather(cells.texts, [&](int64_t index) { return strings.GetView(index); });
}

template <class Formatter>
void MakeTexts(const Selection& selection, Cells& cells, const Formatter& format) {
  cells.type = CellType::kText;
  selection.Gather(cells.texts, [&](int64_t index) {
    return std::string_view(cells.made_texts.emplace_back(format(index)));
  });
}

// Warehouses export their integers as decimals without a fraction, which need no detour by text.
bool GatherWholeDecimals(const Selection& selection, Cells& cells) {
  const auto& decimals = As<arrow::Decimal128Array>(selection.values());
  if (As<arrow::DecimalType>(*decimals.type()).scale() != 0) return false;
  bool all_fit = true;
  selection.Gather(cells.integers, [&](int64_t index) {
    const arrow::Decimal128 decimal(decimals.GetValue(index));
    const auto low = static_cast<int64_t>(decimal.low_bits());
    all_fit = all_fit && decimal.high_bits() == (low < 0 ? -1 : 0);
    return low;
  });
  if (all_fit) cells.type = CellType::kInteger;
  return all_fit;
}

template <class Array>
void GatherDecimals(const Selection& selection, Cells& cells) {
  const auto& decimals = As<Array>(selection.values());
  MakeTexts(selection, cells, [&](int64_t index) { return decimals.FormatValue(index); });
}

void GatherUuids(const Selection& selection, Cells& cells) {
  const auto& uuids =
      As<arrow::FixedSizeBinaryArray>(*As<arrow::ExtensionArray>(selection.values()).storage());
  MakeTexts(selection, cells, [&](int64_t index) {
    std::string text = arrow::HexEncode(uuids.GetView(index));
    for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
    return arrow::internal::AsciiToLower(text);
  });
}

void GatherValues(const Selection& selection, Cells& cells) {
  const arrow::Array& values = selection.values();
  switch (values.type_id()) {
    case Type::BOOL:
      return selection.Gather(cells.integers, [&](int64_t index) {
        return As<arrow::BooleanArray>(values).Value(index);
      });
    case Type::INT8:
      return selection.Copy<int8_t>(cells.integers);
    case Type::INT16:
      return selection.Copy<int16_t>(cells.integers);
    case Type::INT32:
    case Type::DATE32:
      return selection.Copy<int32_t>(cells.integers);
    case Type::INT64:
    case Type::UINT64:
    case Type::DATE64:
    case Type::TIMESTAMP:
      return selection.Copy<int64_t>(cells.integers);
    case Type::UINT8:
      return selection.Copy<uint8_t>(cells.integers);
    case Type::UINT16:
      return selection.Copy<uint16_t>(cells.integers);
    case Type::UINT32:
      return selection.Copy<uint32_t>(cells.integers);
    case Type::HALF_FLOAT:
      return selection.Gather(cells.reals, [&](int64_t index) {
        const uint16_t* bits = As<arrow::HalfFloatArray>(values).raw_values() + index;
        return arrow::util::Float16::FromBits(arrow::util::SafeLoad(bits)).ToFloat();
      });
    case Type::FLOAT:
      return selection.Copy<float>(cells.reals);
    case Type::DOUBLE:
      return selection.Copy<double>(cells.reals);
    case Type::DECIMAL32:
      return GatherDecimals<arrow::Decimal32Array>(selection, cells);
    case Type::DECIMAL64:
      return GatherDecimals<arrow::Decimal64Array>(selection, cells);
    case Type::DECIMAL128:
      if (GatherWholeDecimals(selection, cells)) return;
      return GatherDecimals<arrow::Decimal128Array>(selection, cells);
    case Type::DECIMAL256:
      return GatherDecimals<arrow::Decimal256Array>(selection, cells);
    case Type::STRING:
      return GatherTexts<arrow::StringArray>(selection, cells);
    case Type::LARGE_STRING:
      return GatherTexts<arrow::LargeStringArray>(selection, cells);
    case Type::STRING_VIEW:
      return GatherTexts<arrow::StringViewArray>(selection, cells);
    case Type::EXTENSION:
      return GatherUuids(selection, cells);
    default:
      cells.type = CellType::kNull;
      cells.nulls.assign(selection.size(), 1);
  }
}

Cells ConvertCells(const arrow::Array& array) {
  const Selection selection(StorageOf(array));
  const arrow::DataType& type = *selection.values().type();
  Cells cells{.type = CellTypeOf(type), .nulls = selection.Nulls()};
  GatherValues(selection, cells);
  if (type.id() == Type::DATE32) {
    for (int64_t& days : cells.integers) days *= kSecondsInDay;
  } else if (type.id() == Type::DATE64) {
    ToSeconds(cells.integers, TicksInSecond(arrow::TimeUnit::MILLI));
  } else if (type.id() == Type::TIMESTAMP) {
    ToSeconds(cells.integers, TicksInSecond(As<arrow::TimestampType>(type).unit()));
  }
  return cells;
}

ColumnValues ConvertSparkVectors(const arrow::StructArray& vectors) {
  constexpr int64_t kSparse = 0;
  ColumnValues column;
  column.cells = ConvertCells(*SplitLists(*vectors.field(kSparkValues), column.lists));
  std::vector<ColumnValues::ListRow> index_lists;
  column.indices = ConvertCells(*SplitLists(*vectors.field(kSparkIndices), index_lists)).integers;
  const Cells types = ConvertCells(*vectors.field(kSparkType));
  const Cells sizes = ConvertCells(*vectors.field(kSparkSize));
  column.sparse.resize(vectors.length());
  for (int64_t row = 0; row < vectors.length(); ++row) {
    if (vectors.IsNull(row)) {
      column.lists[row] = {.null = true};
    } else if (types.integers[row] == kSparse) {
      Require(index_lists[row].size == column.lists[row].size && sizes.integers[row] >= 0,
              "a sparse vector has ", index_lists[row].size, " indices for ",
              column.lists[row].size, " values, and the size ", sizes.integers[row]);
      column.sparse[row] = {index_lists[row].first, sizes.integers[row]};
    }
  }
  return column;
}

template <class Array>
int64_t TextBytesOf(const Selection& selection) {
  const auto& strings = As<Array>(selection.values());
  size_t bytes = 0;
  selection.ForEach([&](int64_t, int64_t index) { bytes += strings.GetView(index).size(); });
  return static_cast<int64_t>(bytes);
}

}  // namespace

ColumnarField DescribeArrowField(const arrow::Field& field) {
  const arrow::DataType& type = StorageOf(*field.type());
  ColumnarField described{.name = field.name(), .type_name = field.type()->ToString()};
  if (IsSparkVector(type)) {
    described.type = CellType::kDouble;
    described.shape = CellShape::kSparkVector;
  } else if (type.id() == Type::FIXED_SIZE_LIST) {
    described.type = CellTypeOf(*type.field(0)->type());
    described.shape = CellShape::kFixedList;
    described.width = As<arrow::FixedSizeListType>(type).list_size();
  } else if (IsList(type.id())) {
    described.type = CellTypeOf(*type.field(0)->type());
    described.shape = CellShape::kList;
  } else {
    described.type = CellTypeOf(type);
    described.dictionary = type.id() == Type::DICTIONARY;
  }
  const bool times = described.type == CellType::kDate || described.type == CellType::kTimestamp;
  if (times && described.shape != CellShape::kSingle) described.type = CellType::kUnsupported;
  return described;
}

ColumnValues ConvertArrowColumn(const arrow::Array& array) {
  const arrow::Array& stored = StorageOf(array);
  if (IsSparkVector(*stored.type())) return ConvertSparkVectors(As<arrow::StructArray>(stored));
  ColumnValues column;
  if (IsList(stored.type_id())) {
    column.cells = ConvertCells(*SplitLists(stored, column.lists));
  } else {
    column.cells = ConvertCells(stored);
  }
  return column;
}

ColumnSize SizeOfArrowColumn(const arrow::Array& array) {
  const arrow::Array& stored = StorageOf(array);
  if (IsSparkVector(*stored.type())) {
    // The importer reads the zeros of a sparse vector too.
    const auto& vectors = As<arrow::StructArray>(stored);
    ColumnSize size = SizeOfArrowColumn(*vectors.field(kSparkValues));
    for (const int64_t width : ConvertCells(*vectors.field(kSparkSize)).integers) {
      size.cells += std::max<int64_t>(width, 0);
    }
    return size;
  }
  if (IsList(stored.type_id())) {
    std::vector<ColumnValues::ListRow> rows;
    ColumnSize size = SizeOfArrowColumn(*SplitLists(stored, rows));
    // The rows of a list view may share their items.
    size_t items = 0;
    for (const ColumnValues::ListRow& row : rows) items += std::max<size_t>(row.size, 1);
    size.cells = std::max(size.cells, static_cast<int64_t>(items));
    return size;
  }
  const Selection selection(stored);
  switch (selection.values().type_id()) {
    case Type::STRING:
      return {stored.length(), TextBytesOf<arrow::StringArray>(selection)};
    case Type::LARGE_STRING:
      return {stored.length(), TextBytesOf<arrow::LargeStringArray>(selection)};
    case Type::STRING_VIEW:
      return {stored.length(), TextBytesOf<arrow::StringViewArray>(selection)};
    default:
      return {stored.length()};
  }
}

}  // namespace gannet::internal
