#pragma once

#include <string>
#include <vector>

#include "datasets/import/formats/csv/tokenizer.h"
#include "datasets/import/table/table_source.h"

namespace gannet::internal {

// How the lines of one file are read. The lists are by field, except for the header.
struct CsvDecoding {
  Dialect dialect;
  std::vector<std::string> header;  // As this file has it.
  size_t width = 0;                 // The columns that this file has.
  std::vector<size_t> positions;    // In this file, or beyond its width for a field that it lacks.
  std::vector<Decimal> decimals;
  std::vector<size_t> weight_fields;
  bool text_ids = false;
  bool comments_may_be_names = false;
};

// TableSource::Decode for delimited text. It skips comments, rules and repeated headers.
void DecodeCsv(const Schema& schema, const CsvDecoding& decoding, Chunk& chunk, BatchVisitor visit);

}  // namespace gannet::internal
