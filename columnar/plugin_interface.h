#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "columnar/column_values.h"
#include "gannet/row.h"

// What libgannet_arrow.so and libgannet_s3.so offer. Only they see Arrow, whose libraries are large
// and export a Protobuf and an OpenSSL of their own. Functions throw Error, in both directions.
namespace gannet::internal {

// Raise it with any change to this file, to column_values.h or to Row.
inline constexpr int kPluginVersion = 1;

// The bytes of a file.
struct ColumnarInput {
  std::string name;
  int64_t size = 0;
  // Either all of them, which `owner` keeps in place,
  const char* data = nullptr;
  std::shared_ptr<const void> owner;
  // or a way to fetch a range, from any thread.
  std::function<void(int64_t offset, std::span<char> into)> read_at;
};

// Where the decoders get their memory, since a file decides how much they ask for. Thread-safe.
class DecodingMemory {
 public:
  virtual ~DecodingMemory() = default;

  // Aligned to 64 bytes. It throws past a limit, and names `file`.
  virtual std::byte* Allocate(const std::string& file, size_t bytes) = 0;
  virtual void Free(std::byte* data, size_t bytes) = 0;
};

// Some rows, which have been validated. It must not outlive its file.
class ColumnarBatch {
 public:
  virtual ~ColumnarBatch() = default;

  virtual size_t rows() const = 0;
  // Roughly what the rows would take as CSV, at the least.
  virtual int64_t text_bytes() const = 0;
  // `column` counts among those that were asked for. The result must not outlive the batch.
  virtual ColumnValues Column(size_t column) const = 0;
};

// For one thread at a time. It must not outlive its file.
class ColumnarReader {
 public:
  virtual ~ColumnarReader() = default;

  // What the file says beforehand of the sum of text_bytes(), or 0.
  virtual int64_t DeclaredTextBytes() const = 0;
  virtual double ShareRead() const = 0;
  // About a megabyte of values, and null at the end.
  virtual std::unique_ptr<ColumnarBatch> Next() = 0;
};

enum class ColumnarFormat : uint8_t { kParquet, kArrowFile, kArrowStream };

class ColumnarFile {
 public:
  virtual ~ColumnarFile() = default;

  virtual const std::vector<ColumnarField>& fields() const = 0;
  // The JSON that pandas leaves in its files, or nothing.
  virtual std::string PandasMetadata() const = 0;
  // Quick only for Parquet.
  virtual int64_t CountRows() = 0;
  // Reads these fields, which ascend and are supported, from the first row. A remote file is
  // fetched up to `read_ahead` bytes at a time.
  virtual std::unique_ptr<ColumnarReader> Read(const std::vector<int>& fields,
                                               int64_t read_ahead) = 0;
};

// Writes rows as Parquet, with the columns that they have in CSV. A list of strings stays a list.
class ParquetWriter {
 public:
  virtual ~ParquetWriter() = default;

  // Columns that the row is too short for are null.
  virtual void Add(const Row& row) = 0;
  // Without this, the bytes are not a Parquet file.
  virtual void Finish() = 0;
};

using ByteSink = std::function<void(std::string_view)>;

struct ArrowPlugin {
  int version = kPluginVersion;
  // `memory` must outlive the file.
  std::unique_ptr<ColumnarFile> (*open)(ColumnarInput input, ColumnarFormat format,
                                        DecodingMemory& memory);
  // The columns are those of `model`, which is not written. `name` is for messages.
  std::unique_ptr<ParquetWriter> (*write_parquet)(const std::string& name, const Row& model,
                                                  ByteSink sink);
};

struct S3Object {
  std::string uri;
  int64_t size = 0;
  // Thread-safe. The range must lie within the object.
  std::function<void(int64_t offset, std::span<char> into)> read_at;
};

struct S3Plugin {
  int version = kPluginVersion;
  // The object at s3://BUCKET/KEY or else, in any order, those under s3://BUCKET/KEY/.
  std::vector<S3Object> (*list)(const std::string& uri);
};

extern "C" {
const ArrowPlugin* gannet_arrow_plugin();
const S3Plugin* gannet_s3_plugin();
}

}  // namespace gannet::internal
