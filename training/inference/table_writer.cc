#include "training/inference/table_writer.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <iostream>
#include <vector>

#include "base/fail.h"
#include "columnar/plugins.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBufferBytes = 1 << 20;

TableFormat FormatOfFile(const fs::path& file, TableFormat format) {
  if (format != TableFormat::kByEnding) return format;
  const fs::path ending = file.extension();
  if (ending == ".jsonl" || ending == ".ndjson" || ending == ".json")
    return TableFormat::kJsonLines;
  return ending == ".parquet" ? TableFormat::kParquet : TableFormat::kCsv;
}

}  // namespace

void RefuseToReplace(const fs::path& file) {
  Fail(ErrorCode::kAlreadyExists, file, " exists; choose another file, or replace it with --force");
}

TableWriter::TableWriter(const fs::path& file, TableFormat format, bool replace, Log log)
    : file_(file), format_(FormatOfFile(file, format)), replace_(replace), log_(std::move(log)) {
  if (format_ == TableFormat::kParquet) arrow_ = &LoadArrowPlugin("the output is to be Parquet");
  if (file == "-") return;
  std::error_code ignored;
  const fs::file_status status = fs::status(file, ignored);
  Require(!exists(status) || is_regular_file(status), file,
          " is not a regular file; name one, or - for standard output");
  if (exists(status) && !replace) RefuseToReplace(file);
  draft_.emplace(file);
}

void TableWriter::SetColumns(const Row& row) {
  if (format_ == TableFormat::kJsonLines) return;
  if (format_ == TableFormat::kParquet) {
    parquet_ = arrow_->write_parquet(file_.string(), row, [this](std::string_view bytes) {
      buffer_ += bytes;
      if (buffer_.size() >= kBufferBytes) Flush();
    });
    return;
  }
  const CsvLine header = CsvHeader(row);
  columns_ = header.cells;
  escaped_ += header.escaped;
  buffer_ += header.text + '\n';
}

void TableWriter::Add(const Row& row) {
  if (format_ == TableFormat::kParquet) {
    RequireWritable(row);
    if (parquet_ == nullptr) SetColumns(row);
    parquet_->Add(row);
    return;
  }
  if (columns_ == 0) SetColumns(row);
  Append(LineOf(row));
}

void TableWriter::Add(int64_t count, const std::function<Row(int64_t)>& row_at) {
  constexpr int64_t kRowsAtOnce = 2048;
  constexpr int64_t kRowsWorthAThread = 64;
  if (format_ == TableFormat::kParquet) {
    for (int64_t i = 0; i < count; ++i) Add(row_at(i));
    return;
  }
  if (count > 0 && columns_ == 0) SetColumns(row_at(0));
  for (int64_t first = 0; first < count; first += kRowsAtOnce) {
    std::vector<CsvLine> lines(std::min(kRowsAtOnce, count - first));
    at::parallel_for(0, std::ssize(lines), kRowsWorthAThread, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) lines[i] = LineOf(row_at(first + i));
    });
    for (const CsvLine& line : lines) Append(line);
  }
}

// A line of JSON counts as one without cells, under no columns.
CsvLine TableWriter::LineOf(const Row& row) const {
  return format_ == TableFormat::kJsonLines ? CsvLine{JsonLine(row)} : CsvValues(row);
}

void TableWriter::Append(const CsvLine& line) {
  Require(line.cells <= columns_, "a row of ", file_, " has ", line.cells,
          " cells, and its first has ", columns_, "; write JSON Lines");
  escaped_ += line.escaped;
  buffer_.append(line.text).append(columns_ - line.cells, ',');
  buffer_ += '\n';
  if (buffer_.size() >= kBufferBytes) Flush();
}

void TableWriter::Flush() {
  if (draft_) {
    draft_->Append(buffer_);
  } else if (!(std::cout << buffer_)) {
    Fail(ErrorCode::kInternal, "cannot write to standard output");
  }
  buffer_.clear();
}

void TableWriter::Finish() {
  if (format_ == TableFormat::kParquet) {
    if (parquet_ == nullptr) SetColumns({});
    parquet_->Finish();
  }
  Flush();
  try {
    if (draft_ && replace_) draft_->PublishOrReplace();
    if (draft_ && !replace_) draft_->PublishAsNew();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kAlreadyExists) RefuseToReplace(file_);
    throw;
  }
  if (escaped_ == 0 || !log_) return;
  log_(Text("escaped the names in ", escaped_, " cells of ", file_.string(),
            ", with ' before a formula or \\ before a ; or \\ in a list; JSON Lines has names as "
            "they are"));
}

}  // namespace gannet::internal
