#include "columnar/arrow/parquet_writer.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_nested.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/table_builder.h>
#include <arrow/type_traits.h>
#include <arrow/util/utf8.h>
#include <parquet/arrow/writer.h>

#include <utility>

#include "columnar/arrow/arrow_errors.h"

namespace gannet::internal {
namespace {

constexpr size_t kRowGroupBytes = size_t{32} << 20;

// NOLINTNEXTLINE(misc-multiple-inheritance): its one base has several.
class SinkStream final : public arrow::io::OutputStream {
 public:
  SinkStream(ByteSink sink, ArrowErrors& errors) : sink_(std::move(sink)), errors_(errors) {}

  // Later bytes are dropped.
  void Abandon() { sink_ = nullptr; }

  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t bytes) override {
    written_ += bytes;
    return errors_.CallBack([&] {
      if (sink_) sink_(std::string_view(static_cast<const char*>(data), bytes));
    });
  }
  arrow::Result<int64_t> Tell() const override { return written_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  ByteSink sink_;
  ArrowErrors& errors_;
  int64_t written_ = 0;
};

std::shared_ptr<arrow::DataType> ArrowTypeOf(const RowField& field) {
  if (std::holds_alternative<int64_t>(field.value)) return arrow::int64();
  if (std::holds_alternative<float>(field.value)) return arrow::float32();
  if (std::holds_alternative<std::string>(field.value)) return arrow::utf8();
  return arrow::list(arrow::utf8());
}

std::shared_ptr<arrow::Schema> SchemaOfRow(const Row& row) {
  arrow::FieldVector columns;
  for (const RowField& field : row) {
    const auto* numbers = std::get_if<NumberList>(&field.value);
    if (numbers == nullptr) {
      columns.push_back(arrow::field(field.key, ArrowTypeOf(field)));
      continue;
    }
    for (size_t i = 0; i < numbers->values.size(); ++i) {
      const std::string name = i < numbers->names.size() ? numbers->names[i] : std::to_string(i);
      columns.push_back(arrow::field(numbers->prefix + name, arrow::float32()));
    }
  }
  return arrow::schema(std::move(columns));
}

class ArrowParquetWriter final : public ParquetWriter {
 public:
  ArrowParquetWriter(const std::string& name, const Row& model, ByteSink sink)
      : name_(name),
        errors_(ErrorCode::kInternal, "cannot write " + name),
        stream_(std::make_shared<SinkStream>(std::move(sink), errors_)) {
    arrow::util::InitializeUTF8();
    const std::shared_ptr<arrow::Schema> schema = SchemaOfRow(model);
    parquet::WriterProperties::Builder properties;
    properties.compression(arrow::Compression::SNAPPY)->enable_page_checksum();
    for (const auto& column : schema->fields()) {
      RequireUtf8(column->name());
      // Scores hardly ever repeat.
      if (column->type()->id() == arrow::Type::FLOAT) properties.disable_dictionary(column->name());
    }
    arrow::MemoryPool* pool = arrow::system_memory_pool();
    rows_ = errors_.Take(arrow::RecordBatchBuilder::Make(schema, pool, /*initial_capacity=*/1));
    writer_ =
        errors_.Take(parquet::arrow::FileWriter::Open(*schema, pool, stream_, properties.build()));
  }

  // Arrow's destructor would add a footer, and so pass off the rows so far as the whole.
  ~ArrowParquetWriter() override { stream_->Abandon(); }

  void Add(const Row& row) override {
    column_ = 0;
    for (const RowField& field : row) {
      std::visit([&](const auto& value) { Append(value); }, field.value);
    }
    while (column_ < rows_->num_fields()) errors_.Check(rows_->GetField(column_++)->AppendNull());
    if (buffered_bytes_ >= kRowGroupBytes) WriteRowGroup();
  }

  void Finish() override {
    if (buffered_bytes_ > 0) WriteRowGroup();
    errors_.Check(writer_->Close());
  }

 private:
  template <class Type>
  auto& NextColumn() {
    Require(column_ < rows_->num_fields(), "a row of ", name_, " has more cells than the ",
            rows_->num_fields(), " of its first; write JSON Lines");
    const arrow::Field& field = *rows_->schema()->field(column_);
    Require(field.type()->id() == Type::type_id, "the column ", Quoted(field.name()), " of ", name_,
            " has values of several types; write JSON Lines");
    buffered_bytes_ += sizeof(float);
    return static_cast<arrow::TypeTraits<Type>::BuilderType&>(*rows_->GetField(column_++));
  }

  void Append(int64_t value) { errors_.Check(NextColumn<arrow::Int64Type>().Append(value)); }
  void Append(float value) { errors_.Check(NextColumn<arrow::FloatType>().Append(value)); }
  void Append(const std::string& text) { AppendText(NextColumn<arrow::StringType>(), text); }

  void Append(const std::vector<std::string>& texts) {
    auto& lists = NextColumn<arrow::ListType>();
    errors_.Check(lists.Append());
    for (const std::string& text : texts) {
      AppendText(static_cast<arrow::StringBuilder&>(*lists.value_builder()), text);
    }
  }

  void Append(const NumberList& numbers) {
    for (const float value : numbers.values) Append(value);
  }

  void AppendText(arrow::StringBuilder& builder, const std::string& text) {
    RequireUtf8(text);
    buffered_bytes_ += text.size();
    errors_.Check(builder.Append(text));
  }

  void RequireUtf8(const std::string& text) const {
    if (arrow::util::ValidateUTF8(text)) return;
    Fail(ErrorCode::kFailedPrecondition, "the name ", Quoted(text), " is not UTF-8, so ", name_,
         " cannot hold it; write CSV");
  }

  void WriteRowGroup() {
    const std::shared_ptr<arrow::RecordBatch> batch = errors_.Take(rows_->Flush());
    errors_.Check(writer_->NewRowGroup());
    for (const auto& column : batch->columns()) errors_.Check(writer_->WriteColumnChunk(*column));
    buffered_bytes_ = 0;
  }

  std::string name_;
  ArrowErrors errors_;
  std::shared_ptr<SinkStream> stream_;
  std::unique_ptr<arrow::RecordBatchBuilder> rows_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  int column_ = 0;  // The next to fill.
  size_t buffered_bytes_ = 0;
};

}  // namespace

std::unique_ptr<ParquetWriter> NewParquetWriter(const std::string& name, const Row& model,
                                                ByteSink sink) {
  return std::make_unique<ArrowParquetWriter>(name, model, std::move(sink));
}

}  // namespace gannet::internal
