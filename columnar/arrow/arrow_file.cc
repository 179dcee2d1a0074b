// The entry point of libgannet_arrow.so, and its reading side.

#include <arrow/array.h>
#include <arrow/util/utf8.h>

#include "columnar/arrow/batch_sources.h"
#include "columnar/arrow/column_conversion.h"
#include "columnar/arrow/input_adapters.h"
#include "columnar/arrow/parquet_writer.h"

namespace gannet::internal {
namespace {

constexpr int64_t kBatchBytes = int64_t{1} << 20;
constexpr int64_t kCellBytes = 8;      // Once decoded.
constexpr int64_t kCellTextBytes = 2;  // A digit and a comma.
constexpr int64_t kFirstBatchRows = 16;
constexpr int64_t kMostBatchGrowth = 8;

class ArrowBatch final : public ColumnarBatch {
 public:
  ArrowBatch(std::shared_ptr<arrow::RecordBatch> batch, int64_t text_bytes)
      : batch_(std::move(batch)), text_bytes_(text_bytes) {}

  size_t rows() const override { return batch_->num_rows(); }
  int64_t text_bytes() const override { return text_bytes_; }
  ColumnValues Column(size_t column) const override {
    return ConvertArrowColumn(*batch_->column(static_cast<int>(column)));
  }

 private:
  std::shared_ptr<arrow::RecordBatch> batch_;
  int64_t text_bytes_;
};

// Cuts batches of about kBatchBytes. How many rows that is, it learns from the batch before.
class ArrowReader final : public ColumnarReader {
 public:
  ArrowReader(std::unique_ptr<BatchSource> source, int columns, const ArrowErrors& errors)
      : source_(std::move(source)), columns_(columns), errors_(errors) {}

  int64_t DeclaredTextBytes() const override {
    return errors_.Catch([&] { return kCellTextBytes * source_->DeclaredCells(); });
  }
  double ShareRead() const override { return source_->ShareRead(); }
  std::unique_ptr<ColumnarBatch> Next() override {
    return errors_.Catch([&] { return Cut(); });
  }

 private:
  std::unique_ptr<ColumnarBatch> Cut() {
    while (whole_ == nullptr || taken_ == whole_->num_rows()) {
      whole_.reset();
      whole_ = source_->Next(wanted_rows_);
      taken_ = 0;
      if (whole_ == nullptr) return nullptr;
      Validate(*whole_);
    }
    int64_t rows = std::min(wanted_rows_, whole_->num_rows() - taken_);
    while (true) {
      std::shared_ptr<arrow::RecordBatch> slice = whole_->Slice(taken_, rows);
      const ColumnSize size = SizeOf(*slice);
      const int64_t bytes = std::max<int64_t>(1, kCellBytes * size.cells + size.text_bytes);
      const int64_t fitting_rows = 1 + kBatchBytes * rows / bytes;
      // Much longer rows have begun.
      if (rows > kMostBatchGrowth * fitting_rows) {
        rows = fitting_rows;
        continue;
      }
      wanted_rows_ = std::min(fitting_rows, kMostBatchGrowth * wanted_rows_);
      taken_ += rows;
      return std::make_unique<ArrowBatch>(std::move(slice),
                                          kCellTextBytes * size.cells + size.text_bytes);
    }
  }

  // Arrow's readers trust a file's offsets and codes.
  void Validate(const arrow::RecordBatch& batch) const {
    if (batch.num_rows() < 0 || batch.num_columns() < columns_)
      errors_.Throw("a batch is cut short");
    errors_.Check(batch.Validate());
    for (int column = 0; column < columns_; ++column) {
      const arrow::Status status = batch.column(column)->ValidateFull();
      if (status.ok()) continue;
      errors_.Throw(Text("column ", Quoted(batch.column_name(column)), ": ", status.message()));
    }
  }

  ColumnSize SizeOf(const arrow::RecordBatch& batch) const {
    ColumnSize sum;
    for (int column = 0; column < columns_; ++column) {
      const ColumnSize size = SizeOfArrowColumn(*batch.column(column));
      sum.cells += size.cells;
      sum.text_bytes += size.text_bytes;
    }
    sum.cells = std::max(sum.cells, batch.num_rows());
    return sum;
  }

  std::unique_ptr<BatchSource> source_;
  int columns_;
  const ArrowErrors& errors_;
  std::shared_ptr<arrow::RecordBatch> whole_;
  int64_t taken_ = 0;  // Of its rows.
  int64_t wanted_rows_ = kFirstBatchRows;
};

class ArrowFile final : public ColumnarFile {
 public:
  ArrowFile(ColumnarInput input, ColumnarFormat format, DecodingMemory& memory)
      : input_(std::move(input)),
        errors_(std::make_shared<ArrowErrors>(
            ErrorCode::kDataLoss, Text(input_.name, " cannot be read as ",
                                       format == ColumnarFormat::kParquet ? "Parquet" : "Arrow",
                                       ", and may be damaged or cut short"))),
        pool_(input_.name, memory, *errors_),
        open_{.format = format, .pool = &pool_, .errors = errors_.get()} {
    if (input_.read_at) {
      open_.file = std::make_shared<RangeReadFile>(input_, errors_);
    } else {
      open_.bytes = std::make_shared<arrow::Buffer>(std::string_view(input_.data, input_.size));
      open_.file = std::make_shared<arrow::io::BufferReader>(open_.bytes);
    }
    errors_->Catch([&] { ReadSchema(); });
  }

  const std::vector<ColumnarField>& fields() const override { return fields_; }
  std::string PandasMetadata() const override { return pandas_; }

  int64_t CountRows() override {
    if (footer_ != nullptr) return footer_->num_rows();
    return errors_->Catch([&] {
      int64_t rows = 0;
      const std::unique_ptr<BatchSource> source = NewSource({}, /*read_ahead=*/0);
      while (const auto batch = source->Next(0)) {
        if (__builtin_add_overflow(rows, batch->num_rows(), &rows)) errors_->Throw("too many rows");
      }
      return rows;
    });
  }

  std::unique_ptr<ColumnarReader> Read(const std::vector<int>& fields,
                                       int64_t read_ahead) override {
    return errors_->Catch([&] {
      return std::make_unique<ArrowReader>(NewSource(fields, read_ahead), fields.size(), *errors_);
    });
  }

 private:
  void ReadSchema() {
    std::shared_ptr<arrow::Schema> schema;
    if (open_.format == ColumnarFormat::kParquet) {
      const ParquetBatches reader(open_, nullptr, {}, /*read_ahead=*/0);
      schema = reader.Schema();
      footer_ = reader.metadata();
      ForgetArrowTypes();
    } else {
      schema = IpcBatches(open_, {}).Schema();
    }
    arrow::util::InitializeUTF8();
    for (const auto& field : schema->fields()) {
      if (!arrow::util::ValidateUTF8(field->name())) errors_->Throw("a column's name is not UTF-8");
      fields_.push_back(DescribeArrowField(*field));
    }
    if (schema->HasMetadata()) pandas_ = schema->metadata()->Get("pandas").ValueOr("");
  }

  // The values are read as Parquet stores them. To restore a dictionary, Arrow would copy the whole
  // of it for each batch.
  void ForgetArrowTypes() const {
    const auto pairs =
        std::const_pointer_cast<arrow::KeyValueMetadata>(footer_->key_value_metadata());
    while (pairs != nullptr && pairs->Contains("ARROW:schema")) {
      errors_->Check(pairs->Delete("ARROW:schema"));
    }
  }

  std::unique_ptr<BatchSource> NewSource(const std::vector<int>& fields, int64_t read_ahead) const {
    if (footer_ != nullptr) {
      return std::make_unique<ParquetBatches>(open_, footer_, fields, read_ahead);
    }
    // To count rows, one column is the fewest that Arrow reads.
    const bool count_only = fields.empty() && !fields_.empty();
    return std::make_unique<IpcBatches>(open_, count_only ? std::vector{0} : fields);
  }

  ColumnarInput input_;
  std::shared_ptr<ArrowErrors> errors_;
  DecodingPool pool_;
  OpenArrowFile open_;
  std::shared_ptr<parquet::FileMetaData> footer_;  // Null unless it is Parquet.
  std::vector<ColumnarField> fields_;
  std::string pandas_;
};

std::unique_ptr<ColumnarFile> OpenArrow(ColumnarInput input, ColumnarFormat format,
                                        DecodingMemory& memory) {
  return std::make_unique<ArrowFile>(std::move(input), format, memory);
}

}  // namespace

const ArrowPlugin* gannet_arrow_plugin() {
  static constexpr ArrowPlugin kPlugin{.open = OpenArrow, .write_parquet = NewParquetWriter};
  return &kPlugin;
}

}  // namespace gannet::internal
