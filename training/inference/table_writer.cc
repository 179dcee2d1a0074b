#include "training/inference/table_writer.h"

#include <iostream>

#include "base/fail.h"
#include "training/inference/row_text.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBufferBytes = 1 << 20;

[[noreturn]] void RefuseToReplace(const fs::path& file) {
  Fail(ErrorCode::kAlreadyExists, file, " exists; choose another file, or replace it with --force");
}

bool IsJsonLines(const fs::path& file, TableFormat format) {
  if (format != TableFormat::kByEnding) return format == TableFormat::kJsonLines;
  const fs::path ending = file.extension();
  return ending == ".jsonl" || ending == ".ndjson" || ending == ".json";
}

}  // namespace

TableWriter::TableWriter(const fs::path& file, TableFormat format, bool replace, Log log)
    : file_(file), json_(IsJsonLines(file, format)), replace_(replace), log_(std::move(log)) {
  if (file == "-") return;
  std::error_code ignored;
  const fs::file_status status = fs::status(file, ignored);
  Require(!exists(status) || is_regular_file(status), file,
          " is not a regular file; name one, or - for standard output");
  if (exists(status) && !replace) RefuseToReplace(file);
  draft_.emplace(file);
}

void TableWriter::SetColumns(const Row& row) {
  if (json_) return;
  const CsvLine header = CsvHeader(row);
  columns_ = header.cells;
  escaped_ += header.escaped;
  buffer_ += header.text + '\n';
}

void TableWriter::Add(const Row& row) {
  if (json_) {
    buffer_ += JsonLine(row);
  } else {
    if (columns_ == 0) SetColumns(row);
    const CsvLine line = CsvValues(row);
    Require(line.cells <= columns_, "a row of ", file_, " has ", line.cells,
            " cells, and its first has ", columns_, "; write JSON Lines");
    escaped_ += line.escaped;
    buffer_.append(line.text).append(columns_ - line.cells, ',');
  }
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
