#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/publish.h"

namespace gannet::cli {

// Rows as CSV or JSON Lines, to a file that appears whole or not at all, or to "-".
//
// A field is written with its JSON key. In CSV it is one or more cells, in the header's order.
class TableWriter {
 public:
  // `format` is "csv", "jsonl", or empty to follow the file's ending.
  TableWriter(const std::string& file, const std::string& format, bool force);

  void Header(const std::vector<std::string>& columns);

  void Integer(const char* key, int64_t value);
  void Number(const char* key, float value);
  void String(const char* key, const std::string& value);
  // An array, or one cell with semicolons between, in which \; and \\ stand for a name's own.
  void Strings(const char* key, const std::vector<std::string>& values);
  // An array, or `cells` cells of which the last may be empty.
  void Numbers(const char* key, std::span<const float> values, size_t cells);
  // An object, or a cell for each. The names must be the same in every row.
  void NamedNumbers(const char* key, const std::vector<std::string>& names,
                    std::span<const float> values);
  void EndRow();

  void Finish();

 private:
  void Begin(const char* key);
  void AppendCell(const std::string& text, bool escaped);
  void Append(float value);
  void Flush();

  std::string name_;
  bool json_;
  bool force_;
  std::optional<internal::DraftFile> draft_;
  int64_t escaped_ = 0;  // Cells that do not hold a name as it is.
  std::string buffer_;
  std::vector<std::string> quoted_names_;
  bool in_row_ = false;
};

}  // namespace gannet::cli
