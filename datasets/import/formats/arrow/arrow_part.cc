#include "datasets/import/formats/arrow/arrow_part.h"

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "columnar/plugins.h"
#include "datasets/import/io/remote_file.h"
#include "datasets/import/table/schema.h"

namespace gannet::internal {
namespace {

constexpr int64_t kSampleReadAhead = int64_t{1} << 20;
constexpr int64_t kReadAhead = int64_t{16} << 20;

ColumnarFormat RequireColumnar(const InputFile& file, Unpacker& unpacker) {
  if (const std::optional<ColumnarFormat> format = ColumnarFormatOf(file, unpacker)) return *format;
  Fail(ErrorCode::kInvalidArgument, file.name,
       " is not a Parquet or Arrow file, as the table's first part is");
}

ColumnarInput InputOf(const InputFile& file, Unpacker& unpacker) {
  ColumnarInput input{.name = file.name};
  if (file.remote != nullptr && file.remote->Magic().starts_with(kParquetMagic)) {
    input.size = file.remote->size();
    input.read_at = [remote = file.remote](int64_t offset, std::span<char> into) {
      remote->ReadAt(offset, into);
    };
  } else {
    const Bytes bytes = unpacker.Whole(file);
    input.size = std::ssize(bytes.view);
    input.data = bytes.view.data();
    input.owner = bytes.owner;
  }
  return input;
}

}  // namespace

std::optional<ColumnarFormat> ColumnarFormatOf(const InputFile& file, Unpacker& unpacker) {
  constexpr size_t kLongestMagic = 8;
  const std::string start = unpacker.Start(file, kLongestMagic);
  // A header may start with the same letters, but not go on with a control character.
  const bool binary = std::ranges::any_of(
      start, [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; });
  if (!binary) return std::nullopt;
  Require(!start.starts_with("PARE"), file.name, " is an encrypted Parquet file; decrypt it first");
  Require(!start.starts_with("FEA1"), file.name,
          " is in version 1 of Feather; save it in version 2, or as Parquet");
  if (start.starts_with(kParquetMagic)) return ColumnarFormat::kParquet;
  if (start.starts_with("ARROW1")) return ColumnarFormat::kArrowFile;
  if (start.starts_with("\xff\xff\xff\xff")) return ColumnarFormat::kArrowStream;
  return std::nullopt;
}

ArrowPart::ArrowPart(const InputFile& file, std::span<const HiveValue> folders, bool default_index,
                     DecodingMemory& memory, Unpacker& unpacker)
    : name_(file.name), unpacker_(unpacker), format_(RequireColumnar(file, unpacker)) {
  const ArrowPlugin& plugin = LoadArrowPlugin(
      name_ + (format_ == ColumnarFormat::kParquet ? " is a Parquet file" : " is an Arrow file"));
  file_ = plugin.open(InputOf(file, unpacker), format_, memory);
  Require(file_->fields().size() <= kMaxColumns, name_, " has more than ", kMaxColumns, " columns");
  AddIndexAndStoredColumns(default_index);
  for (const HiveValue& folder : folders) {
    if (name_counts_.contains(folder.column)) continue;  // Some writers store it as well.
    Add({.field = {.name = folder.column, .type_name = "a folder's name", .type = CellType::kText},
         .origin = Origin::kFolder,
         .text = folder.text});
  }
}

void ArrowPart::AddIndexAndStoredColumns(bool default_index) {
  const std::vector<ColumnarField>& fields = file_->fields();
  const PandasIndex index = ParsePandasIndex(file_->PandasMetadata());
  // The metadata outlives a change of the table's rows or columns, and is then wrong.
  if (index.range && (default_index || !index.range->IsDefault()) &&
      std::ranges::count(fields, index.range->name, &ColumnarField::name) == 0 &&
      index.range->rows == file_->CountRows()) {
    range_ = *index.range;
    Add({.field = {.name = range_.name, .type_name = "int64", .type = CellType::kInteger},
         .origin = Origin::kIndexRange});
  }
  std::vector<int> order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](int place) {
    const std::string& name = fields[place].name;
    return IsUnnamedIndex(name) || std::ranges::count(index.columns, name) > 0;
  });
  for (const int place : order) Add({.field = fields[place], .stored = place});
}

void ArrowPart::Add(Column column) {
  column.key = {column.field.name, name_counts_[column.field.name]++};
  places_.emplace(column.key, columns_.size());
  columns_.push_back(std::move(column));
}

const ArrowPart::Column* ArrowPart::Find(const ColumnKey& key) const {
  const auto found = places_.find(key);
  return found != places_.end() ? &columns_[found->second] : nullptr;
}

std::unique_ptr<ArrowPart::Reader> ArrowPart::Read(std::span<const Column* const> wanted,
                                                   bool sampling) const {
  std::unique_ptr<Reader> reader(new Reader(*this));
  for (const Column* column : wanted) {
    if (column != nullptr && column->origin == Origin::kStored) {
      reader->stored_.push_back(column->stored);
    }
  }
  std::ranges::sort(reader->stored_);
  reader->batches_ = file_->Read(reader->stored_, sampling ? kSampleReadAhead : kReadAhead);
  reader->sampling_ = sampling;
  if (!sampling) {
    // A file that says how large it is, is refused before it is read.
    reader->charged_ = reader->batches_->DeclaredTextBytes();
    unpacker_.Charge(name_, reader->charged_);
  }
  return reader;
}

std::shared_ptr<const PartRows> ArrowPart::Reader::Next() {
  auto rows = std::make_shared<const PartRows>(PartRows{rows_read_, batches_->Next()});
  if (rows->batch == nullptr) return nullptr;
  rows_read_ += rows->batch->rows();
  text_bytes_ += rows->batch->text_bytes();
  if (sampling_) {
    part_.unpacker_.CheckFits(part_.name_, text_bytes_);
  } else if (text_bytes_ > charged_) {
    part_.unpacker_.Charge(part_.name_, text_bytes_ - charged_);
    charged_ = text_bytes_;
  }
  return rows;
}

ColumnValues ArrowPart::Reader::Values(const PartRows& rows, const Column& column) const {
  if (column.origin == Origin::kStored) {
    return rows.batch->Column(std::ranges::lower_bound(stored_, column.stored) - stored_.begin());
  }
  ColumnValues values{.cells = {.type = CellType::kInteger}};
  for (size_t row = 0; row < rows.batch->rows(); ++row) {
    values.cells.integers.push_back(part_.range_.At(rows.first + row));
  }
  return values;
}

}  // namespace gannet::internal
