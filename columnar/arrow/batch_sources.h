#pragma once

#include <arrow/io/interfaces.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "columnar/arrow/arrow_errors.h"
#include "columnar/plugin_interface.h"

// Arrow's readers of Parquet and of its own two formats, behind one interface.
namespace gannet::internal {

// What a reader needs of its file, which outlives it.
struct OpenArrowFile {
  ColumnarFormat format;
  std::shared_ptr<arrow::Buffer> bytes;               // Null for a remote file.
  std::shared_ptr<arrow::io::RandomAccessFile> file;  // For reads that give their position.
  arrow::MemoryPool* pool;
  ArrowErrors* errors;
};

class BatchSource {
 public:
  virtual ~BatchSource() = default;

  // How many cells the file says that there are, or 0.
  virtual int64_t DeclaredCells() const { return 0; }
  virtual double ShareRead() const = 0;
  // Null at the end. `rows` is a wish.
  virtual std::shared_ptr<arrow::RecordBatch> Next(int64_t rows) = 0;
};

// Decodes page by page, so that memory does not depend on the size of a row group.
class ParquetBatches final : public BatchSource {
 public:
  // `metadata` is that of an earlier reader of the file, or null.
  ParquetBatches(const OpenArrowFile& file, std::shared_ptr<parquet::FileMetaData> metadata,
                 const std::vector<int>& fields, int64_t read_ahead)
      : file_(file), read_ahead_(read_ahead) {
    parquet::ReaderProperties reading(file.pool);
    reading.set_page_checksum_verification(true);
    if (file.bytes == nullptr) {
      constexpr int64_t kLeastBuffer = int64_t{64} << 10;
      reading.enable_buffered_stream();
      reading.set_buffer_size(std::max(kLeastBuffer, read_ahead / (std::ssize(fields) + 1)));
    }
    parquet::ArrowReaderProperties decoding(/*use_threads=*/false);
    decoding.set_pre_buffer(false);
    decoding.set_arrow_extensions_enabled(true);
    // Spark's INT96 times reach years that nanoseconds cannot.
    decoding.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MILLI);
    reader_ = file.errors->Take(parquet::arrow::FileReader::Make(
        file.pool, parquet::ParquetFileReader::Open(file.file, reading, std::move(metadata)),
        decoding));
    metadata_ = reader_->parquet_reader()->metadata();
    for (const int field : fields) AddLeaves(reader_->manifest().schema_fields.at(field));
  }

  const std::shared_ptr<parquet::FileMetaData>& metadata() const { return metadata_; }

  std::shared_ptr<arrow::Schema> Schema() const {
    std::shared_ptr<arrow::Schema> schema;
    file_.errors->Check(reader_->GetSchema(&schema));
    return schema;
  }

  int64_t DeclaredCells() const override {
    constexpr int64_t kMost = int64_t{1} << 60;
    int64_t cells = 0;
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      const auto described = metadata_->RowGroup(group);
      for (const int leaf : leaves_) {
        const int64_t count = described->ColumnChunk(leaf)->num_values();
        cells = std::min(kMost, cells + std::clamp<int64_t>(count, 0, kMost));
      }
    }
    return cells;
  }

  double ShareRead() const override {
    return static_cast<double>(rows_read_) / (static_cast<double>(metadata_->num_rows()) + 1);
  }

  std::shared_ptr<arrow::RecordBatch> Next(int64_t rows) override {
    reader_->set_batch_size(rows);
    while (rows_left_ == 0) {
      if (next_group_ == metadata_->num_row_groups()) {
        if (rows_read_ != metadata_->num_rows()) RefuseCount();
        return nullptr;
      }
      OpenGroup(next_group_++);
    }
    // Without columns, Arrow would make all the batches of a row group at once.
    auto batch = leaves_.empty()
                     ? arrow::RecordBatch::Make(arrow::schema(arrow::FieldVector()),
                                                std::min(rows, rows_left_), arrow::ArrayVector())
                     : file_.errors->Take(batches_->Next());
    if (batch == nullptr || batch->num_rows() > rows_left_) RefuseCount();
    rows_left_ -= batch->num_rows();
    rows_read_ += batch->num_rows();
    return batch;
  }

 private:
  void AddLeaves(const parquet::arrow::SchemaField& field) {
    if (field.is_leaf()) leaves_.push_back(field.column_index);
    for (const parquet::arrow::SchemaField& child : field.children) AddLeaves(child);
  }

  void OpenGroup(int group) {
    batches_.reset();
    const auto described = metadata_->RowGroup(group);
    rows_left_ = described->num_rows();
    if (rows_left_ < 0) RefuseCount();
    if (rows_left_ == 0 || leaves_.empty()) return;
    if (file_.bytes == nullptr && FitsReadAhead(*described)) {
      // Neighbouring columns then share a request, and the others are fetched side by side.
      reader_->parquet_reader()->PreBuffer({group}, leaves_, arrow::io::default_io_context(),
                                           arrow::io::CacheOptions::Defaults());
    }
    batches_ = file_.errors->Take(reader_->GetRecordBatchReader({group}, leaves_));
  }

  bool FitsReadAhead(const parquet::RowGroupMetaData& group) const {
    int64_t room = read_ahead_;
    for (const int leaf : leaves_) {
      const int64_t bytes = group.ColumnChunk(leaf)->total_compressed_size();
      if (bytes < 0 || bytes > room) return false;
      room -= bytes;
    }
    return true;
  }

  [[noreturn]] void RefuseCount() const {
    file_.errors->Throw("its columns do not have as many rows as its footer says");
  }

  const OpenArrowFile& file_;
  int64_t read_ahead_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<int> leaves_;
  int next_group_ = 0;
  int64_t rows_read_ = 0;
  int64_t rows_left_ = 0;  // In the open row group.
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

// A batch has the size that its writer gave it. Unless it is compressed, it is used in place.
class IpcBatches final : public BatchSource {
 public:
  // Without `fields`, Arrow reads them all.
  IpcBatches(const OpenArrowFile& file, const std::vector<int>& fields)
      : file_(file), input_(std::make_shared<arrow::io::BufferReader>(file.bytes)) {
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = file.pool;
    options.included_fields = fields;
    options.use_threads = false;
    options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
    if (file.format == ColumnarFormat::kArrowFile) {
      indexed_ = file.errors->Take(arrow::ipc::RecordBatchFileReader::Open(input_, options));
    } else {
      stream_ = file.errors->Take(arrow::ipc::RecordBatchStreamReader::Open(input_, options));
    }
  }

  std::shared_ptr<arrow::Schema> Schema() const {
    return indexed_ ? indexed_->schema() : stream_->schema();
  }

  double ShareRead() const override {
    if (indexed_) return next_ / (indexed_->num_record_batches() + 1.0);
    return static_cast<double>(input_->Tell().ValueOr(0)) /
           static_cast<double>(file_.bytes->size() + 1);
  }

  std::shared_ptr<arrow::RecordBatch> Next(int64_t /*rows*/) override {
    if (stream_) return file_.errors->Take(stream_->Next());
    if (next_ == indexed_->num_record_batches()) return nullptr;
    return file_.errors->Take(indexed_->ReadRecordBatch(next_++));
  }

 private:
  const OpenArrowFile& file_;
  std::shared_ptr<arrow::io::BufferReader> input_;
  // One of these two.
  std::shared_ptr<arrow::ipc::RecordBatchStreamReader> stream_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> indexed_;
  int next_ = 0;
};

}  // namespace gannet::internal
