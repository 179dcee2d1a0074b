#pragma once

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>

#include <algorithm>
#include <memory>
#include <string>

#include "columnar/arrow/arrow_errors.h"
#include "columnar/plugin_interface.h"

// The importer's memory and remote files, as Arrow's classes.
namespace gannet::internal {

// It borrows its arguments.
class DecodingPool final : public arrow::MemoryPool {
 public:
  DecodingPool(const std::string& file, DecodingMemory& memory, ArrowErrors& errors)
      : file_(file), memory_(memory), errors_(errors) {}

  arrow::Status Allocate(int64_t size, int64_t /*alignment*/, uint8_t** out) override {
    if (size < 0) return arrow::Status::Invalid("a negative size");
    return errors_.CallBack(
        [&] { *out = reinterpret_cast<uint8_t*>(memory_.Allocate(file_, size)); });
  }

  arrow::Status Reallocate(int64_t old_size, int64_t new_size, int64_t alignment,
                           uint8_t** data) override {
    uint8_t* moved = nullptr;
    ARROW_RETURN_NOT_OK(Allocate(new_size, alignment, &moved));
    std::copy_n(*data, std::min(old_size, new_size), moved);
    Free(*data, old_size, alignment);
    *data = moved;
    return arrow::Status::OK();
  }

  void Free(uint8_t* data, int64_t size, int64_t /*alignment*/) override {
    memory_.Free(reinterpret_cast<std::byte*>(data), size);
  }

  // No statistics are kept.
  int64_t bytes_allocated() const override { return 0; }
  int64_t total_bytes_allocated() const override { return 0; }
  int64_t num_allocations() const override { return 0; }
  std::string backend_name() const override { return "gannet"; }

 private:
  const std::string& file_;
  DecodingMemory& memory_;
  ArrowErrors& errors_;
};

// Arrow's threads may still be reading ahead when a reader is dropped, so this owns all it uses.
// NOLINTNEXTLINE(misc-multiple-inheritance): its one base has several.
class RangeReadFile final : public arrow::io::RandomAccessFile {
 public:
  RangeReadFile(ColumnarInput input, std::shared_ptr<ArrowErrors> errors)
      : input_(std::move(input)), errors_(std::move(errors)) {}

  arrow::Result<int64_t> ReadAt(int64_t position, int64_t bytes, void* out) override {
    return ReadAt(position, bytes, /*allow_short_read=*/true, out);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t bytes) override {
    return ReadAt(position, bytes, /*allow_short_read=*/true);
  }

  arrow::Result<int64_t> ReadAt(int64_t position, int64_t bytes, bool allow_short_read,
                                void* out) override {
    ARROW_ASSIGN_OR_RAISE(const int64_t count, Available(position, bytes, allow_short_read));
    const std::span into(static_cast<char*>(out), count);
    ARROW_RETURN_NOT_OK(errors_->CallBack([&] { input_.read_at(position, into); }));
    return count;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t bytes,
                                                       bool allow_short_read) override {
    ARROW_ASSIGN_OR_RAISE(const int64_t count, Available(position, bytes, allow_short_read));
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(count));
    ARROW_RETURN_NOT_OK(ReadAt(position, count, allow_short_read, buffer->mutable_data()));
    return buffer;
  }

  arrow::Result<int64_t> GetSize() override { return input_.size; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  // The Parquet reader gives the position of every read.
  arrow::Result<int64_t> Tell() const override { return NoCursor(); }
  arrow::Status Seek(int64_t /*position*/) override { return NoCursor(); }
  arrow::Result<int64_t> Read(int64_t /*bytes*/, void* /*out*/) override { return NoCursor(); }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t /*bytes*/) override {
    return NoCursor();
  }

 private:
  static arrow::Status NoCursor() { return arrow::Status::NotImplemented("reading in sequence"); }

  arrow::Result<int64_t> Available(int64_t position, int64_t bytes, bool allow_short_read) const {
    if (position < 0 || bytes < 0 || position > input_.size ||
        (!allow_short_read && bytes > input_.size - position)) {
      return arrow::Status::IOError("it refers to bytes beyond its end");
    }
    return std::min(bytes, input_.size - position);
  }

  ColumnarInput input_;
  std::shared_ptr<ArrowErrors> errors_;
};

}  // namespace gannet::internal
