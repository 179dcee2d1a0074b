#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/formats/csv/tokenizer.h"
#include "datasets/import/options.h"
#include "datasets/import/table/schema_inference.h"

namespace gannet::internal {

// The layout of a delimited file, and its first rows.
struct CsvLayout {
  Dialect dialect;
  std::vector<std::string> header;  // Empty if there is none.
  std::vector<SampleRow> rows;      // Of data.
  size_t width = 0;
  int64_t skip_lines = 0;  // Up to the first that may be data.
  int64_t title_rows = 0;
};

struct LayoutRequest {
  std::string file;
  TableKind kind;
  TextOptions text;
  std::function<bool(std::string_view)> is_node;  // May be null.
};

// `head` is the start of the file. Throws where it cannot tell whether there is a header.
CsvLayout DetectLayout(std::string_view head, const LayoutRequest& request);

}  // namespace gannet::internal
