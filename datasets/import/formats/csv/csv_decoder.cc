#include "datasets/import/formats/csv/csv_decoder.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/text_column.h"

namespace gannet::internal {
namespace {

// Few enough that a batch is still in the cache when it is converted.
constexpr size_t kCellsInABatch = 1024;

// NetworkX writes an edge's data as {'weight': 2, 'colour': 'red'}.
std::string_view WeightIn(std::string_view cell) {
  if (!cell.starts_with('{') || !cell.ends_with('}')) return cell;
  constexpr std::string_view kKey = "'weight':";
  const size_t key = cell.find(kKey);
  if (key == cell.npos) return "1";
  cell.remove_prefix(key + kKey.size());
  return Trim(cell.substr(0, cell.find_first_of(",}")));
}

// Gathers rows of cells, and hands them on as batches of text columns.
class CsvBatcher {
 public:
  CsvBatcher(const Schema& schema, const CsvDecoding& decoding, BatchVisitor visit)
      : decoding_(decoding),
        visit_(visit),
        width_(schema.fields.size()),
        lines_(std::max<size_t>(1, kCellsInABatch / width_)),
        cells_(lines_.size() * width_) {
    text_columns_.reserve(width_);
    columns_.reserve(width_);
    for (size_t i = 0; i < width_; ++i) {
      columns_.push_back(&text_columns_.emplace_back(schema.fields[i].type,
                                                     &cells_[decoding.positions[i]], width_,
                                                     decoding.decimals[i], decoding.text_ids));
    }
  }

  // A short row is filled with empty cells.
  void Add(std::span<const std::string_view> cells, uint32_t line) {
    std::string_view* const row = &cells_[rows_ * width_];
    const size_t own = decoding_.width;
    for (size_t i = 0; i < own; ++i) row[i] = i < cells.size() ? cells[i] : std::string_view();
    for (const size_t field : decoding_.weight_fields) {
      std::string_view& cell = row[decoding_.positions[field]];
      cell = WeightIn(cell);
    }
    lines_[rows_++] = line;
    if (cells.size() > own && !AreHarmless(cells.subspan(own))) {
      Flush(Text("it has ", cells.size(), " cells, and the table has ", own,
                 " columns; quote cells that hold the separator, or check --separator and "
                 "--header"));
    } else if (rows_ == lines_.size()) {
      Flush();
    }
  }

  void Flush(std::string last_row_fault = "") {
    visit_({.columns = columns_,
            .end = std::exchange(rows_, 0),
            .places = lines_,
            .positions = decoding_.positions,
            .last_row_fault = std::move(last_row_fault)});
  }

 private:
  // Cells beyond the last column may be empty, or a comment.
  static bool AreHarmless(std::span<const std::string_view> extra) {
    return extra[0].starts_with('#') || std::ranges::all_of(extra, &std::string_view::empty);
  }

  const CsvDecoding& decoding_;
  BatchVisitor visit_;
  size_t width_;
  size_t rows_ = 0;
  std::vector<uint64_t> lines_;
  std::vector<std::string_view> cells_;  // Row by row.
  std::vector<TextColumn> text_columns_;
  std::vector<TableColumn*> columns_;
};

// With names, "#sun,#rain" is likelier to be an edge between hashtags than a comment.
void CheckComment(const Tokenizer& tokenizer, size_t width) {
  const std::string_view first = tokenizer.cells()[0];
  const bool like_a_name =
      first.size() >= 2 && first.find(' ') == first.npos && first[1] != first[0];
  if (!like_a_name || tokenizer.cells().size() != width) return;
  throw LineFault{tokenizer.line(),
                  Text(", column 1: ", Quoted(first),
                       " could start a comment or be a name; pass --comments none or --comments '",
                       first[0], "'")};
}

// The header may come again, where parts were joined.
bool IsData(const std::vector<std::string_view>& cells, const std::vector<std::string>& header) {
  if (!cells[0].empty() && cells[0][0] >= '0' && cells[0][0] <= '9') return true;
  return !IsFiller(cells) && !std::ranges::equal(cells, header);
}

}  // namespace

void DecodeCsv(const Schema& schema, const CsvDecoding& decoding, Chunk& chunk,
               BatchVisitor visit) {
  Tokenizer tokenizer(chunk.text, decoding.dialect);
  CsvBatcher batcher(schema, decoding, visit);
  try {
    while (tokenizer.Next()) {
      if (tokenizer.comment()) {
        if (decoding.comments_may_be_names) CheckComment(tokenizer, decoding.width);
      } else if (IsData(tokenizer.cells(), decoding.header)) {
        batcher.Add(tokenizer.cells(), tokenizer.line());
      }
    }
  } catch (const LineFault&) {
    batcher.Flush();  // A fault in an earlier row comes first.
    throw;
  }
  batcher.Flush();
  chunk.lines = tokenizer.next_line();
}

}  // namespace gannet::internal
