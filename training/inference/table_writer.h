#pragma once

#include <optional>

#include "base/publish.h"
#include "gannet/predictor.h"
#include "gannet/row.h"

namespace gannet::internal {

// Rows as CSV or JSON Lines, to a file that appears whole or not at all, or to "-".
class TableWriter {
 public:
  TableWriter(const std::filesystem::path& file, TableFormat format, bool replace, Log log);

  // Gives CSV the header of rows like this one. Otherwise it gets that of its first row.
  void SetColumns(const Row& row);
  // In CSV, a row with fewer cells than the header ends in empty ones.
  void Add(const Row& row);
  void Finish();

 private:
  void Flush();

  std::filesystem::path file_;
  bool json_;
  bool replace_;
  Log log_;
  std::optional<DraftFile> draft_;
  std::string buffer_;
  int64_t columns_ = 0;
  int64_t escaped_ = 0;  // Cells that do not hold a name as it is.
};

}  // namespace gannet::internal
