#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/publish.h"
#include "columnar/plugin_interface.h"
#include "gannet/predictor.h"
#include "gannet/row.h"
#include "training/inference/row_text.h"

namespace gannet::internal {

// For an output file that exists, without --force.
[[noreturn]] void RefuseToReplace(const std::filesystem::path& file);

// Rows as CSV, JSON Lines or Parquet, to a file that appears whole or not at all, or to "-".
class TableWriter {
 public:
  TableWriter(const std::filesystem::path& file, TableFormat format, bool replace, Log log);
  TableWriter(const TableWriter&) = delete;
  TableWriter& operator=(const TableWriter&) = delete;

  // Gives CSV or Parquet the columns of rows like this one. Otherwise it gets those of its first
  // row.
  void SetColumns(const Row& row);
  // There, a row with fewer cells than columns ends in empty ones.
  void Add(const Row& row);
  // Adds row_at(0) to row_at(count - 1), in order. Text is made on several threads.
  void Add(int64_t count, const std::function<Row(int64_t)>& row_at);
  void Finish();

 private:
  CsvLine LineOf(const Row& row) const;
  void Append(const CsvLine& line);
  void Flush();

  std::filesystem::path file_;
  TableFormat format_;  // Not kByEnding.
  bool replace_;
  Log log_;
  std::optional<DraftFile> draft_;
  std::string buffer_;
  int64_t columns_ = 0;
  int64_t escaped_ = 0;  // Cells that do not hold a name as it is.
  const ArrowPlugin* arrow_ = nullptr;
  std::unique_ptr<ParquetWriter> parquet_;  // It writes to the buffer.
};

}  // namespace gannet::internal
