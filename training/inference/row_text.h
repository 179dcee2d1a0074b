#pragma once

#include "gannet/row.h"

// A Row as one line of text, without its line break. A number that is not finite is an error.
namespace gannet::internal {

// Throws as the others do for its numbers, for a format that is not text.
void RequireWritable(const Row& row);

// It throws for a name that is not UTF-8, since replacing its bytes could give two nodes one name.
std::string JsonLine(const Row& row);

struct CsvLine {
  std::string text;
  int64_t cells = 0;
  int64_t escaped = 0;  // Cells that do not hold a name as it is.
};

CsvLine CsvHeader(const Row& row);
// In a list's cell, \; and \\ stand for a name's own semicolon and backslash.
CsvLine CsvValues(const Row& row);

}  // namespace gannet::internal
