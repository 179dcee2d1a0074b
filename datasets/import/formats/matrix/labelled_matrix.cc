#include "datasets/import/formats/matrix/labelled_matrix.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/csv/separator_detection.h"
#include "datasets/import/formats/numpy/array_tables.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/role_names.h"
#include "datasets/import/table/text_column.h"

namespace gannet::internal {
namespace {

std::optional<double> MatrixCellValue(std::string_view cell) {
  if (cell == "0" || IsMissing(cell)) return 0;
  if (const std::optional<double> number = ParseNumber(cell, Decimal::kPoint)) return number;
  if (const std::optional<double> number = ParseNumber(cell, Decimal::kComma)) return number;
  if (const std::optional<bool> flag = ParseBoolean(cell); flag && cell.size() > 1) return *flag;
  return std::nullopt;
}

Field MatrixField(Role role) {
  const ValueKind kind = role == Role::kWeight ? ValueKind::kNumber : ValueKind::kText;
  return {.type = ColumnType::Declared(kind), .role = role};
}

// The ids of the columns, as the table of nodes.
class MatrixIds final : public TableSource {
 public:
  MatrixIds(const std::string& name, const std::vector<std::string>& ids)
      : schema_(ArraySchema(name)), ids_(ids.begin(), ids.end()) {
    schema_.fields = {MatrixField(Role::kId)};
  }

  const Schema& schema() const override { return schema_; }
  std::vector<std::string> Describe(bool /*positional*/) const override { return {}; }
  std::unique_ptr<ChunkStream> OpenPart(size_t /*part*/) override {
    return RowChunks(schema_.name, ids_.size(), sizeof(std::string_view));
  }
  void Decode(Chunk& chunk, BatchVisitor visit) const override {
    TextColumn column(schema_.fields[0].type, ids_.data());
    const std::array<TableColumn*, 1> columns{&column};
    visit({columns, chunk.begin, chunk.end});
  }

 private:
  Schema schema_;
  std::vector<std::string_view> ids_;
};

class LabelledMatrix final : public TableSource {
 public:
  LabelledMatrix(const TableRequest& request, const TrialSplit& split, std::vector<std::string> ids,
                 Unpacker& unpacker)
      : file_(request.files[0]),
        unpacker_(unpacker),
        dialect_(split.dialect),
        decimal_(request.text.decimal),
        header_lines_(split.rows[0].next_line),
        ids_(std::move(ids)),
        seen_(ids_.size()),
        schema_(ArraySchema(file_.name)) {
    schema_.fields = {MatrixField(Role::kSource), MatrixField(Role::kTarget),
                      MatrixField(Role::kWeight)};
    for (size_t i = 0; i < ids_.size(); ++i) {
      Require(positions_.emplace(ids_[i], i).second, file_.name,
              ": the matrix has two columns for ", Quoted(ids_[i]));
    }
  }

  const Schema& schema() const override { return schema_; }
  std::vector<std::string> Describe(bool /*positional*/) const override {
    return {Text(file_.name, " (an adjacency matrix of ", Counted(ids_.size(), "node"), ")")};
  }
  std::unique_ptr<TableSource> ImpliedNodes() const override {
    return std::make_unique<MatrixIds>(file_.name, ids_);
  }
  std::unique_ptr<TableSource> ImpliedTargets() const override { return ImpliedNodes(); }

  // The second part is empty. When it is opened, every row has been seen.
  size_t parts() const override { return 2; }

  std::unique_ptr<ChunkStream> OpenPart(size_t part) override {
    for (size_t i = 0; i < ids_.size(); ++i) {
      const bool seen = seen_[i].exchange(false);
      Require(seen || part == 0, file_.name, ": the matrix has a column for ", Quoted(ids_[i]),
              ", but no row");
    }
    if (part > 0) return RowChunks(file_.name, /*rows=*/0, /*row_bytes=*/0);
    return TextChunks(file_, unpacker_, header_lines_,
                      [this](std::string_view text) { return WholeRecords(text, dialect_); });
  }

  void Decode(Chunk& chunk, BatchVisitor visit) const override {
    Tokenizer tokenizer(chunk.text, dialect_);
    while (tokenizer.Next()) {
      if (tokenizer.comment() || IsFiller(tokenizer.cells())) continue;
      CheckRow(tokenizer.cells(), tokenizer.line());
      VisitEdges(tokenizer.cells(), tokenizer.line(), visit);
    }
    chunk.lines = tokenizer.next_line();
  }

 private:
  void CheckRow(const std::vector<std::string_view>& cells, uint32_t line) const {
    if (cells.size() != ids_.size() + 1) {
      throw LineFault{line, Text(": it has ", Counted(cells.size() - 1, "value"),
                                 ", and the matrix has ", ids_.size(), " columns")};
    }
    const auto position = positions_.find(cells[0]);
    if (position == positions_.end()) {
      throw LineFault{line, Text(": the matrix has no column for ", Quoted(cells[0]))};
    }
    if (seen_[position->second].exchange(true)) {
      throw LineFault{line, Text(": the matrix has two rows for ", Quoted(cells[0]))};
    }
  }

  void VisitEdges(const std::vector<std::string_view>& cells, uint32_t line,
                  BatchVisitor visit) const {
    std::vector<std::string_view> targets;
    std::vector<std::string_view> weights;
    for (size_t i = 0; i < ids_.size(); ++i) {
      if (MatrixCellValue(cells[i + 1]) == 0) continue;
      targets.emplace_back(ids_[i]);
      weights.push_back(cells[i + 1]);
    }
    TextColumn source(schema_.fields[0].type, cells.data(), /*stride=*/0);
    TextColumn target(schema_.fields[1].type, targets.data());
    TextColumn weight(schema_.fields[2].type, weights.data(), /*stride=*/1, decimal_);
    const std::array<TableColumn*, 3> columns{&source, &target, &weight};
    const std::vector<uint64_t> lines(targets.size(), line);
    visit({.columns = columns, .end = targets.size(), .places = lines});
  }

  InputFile file_;
  Unpacker& unpacker_;
  Dialect dialect_;
  Decimal decimal_;
  int64_t header_lines_;
  std::vector<std::string> ids_;
  absl::flat_hash_map<std::string_view, size_t> positions_;  // In `ids_`.
  mutable std::vector<std::atomic<bool>> seen_;
  Schema schema_;
};

// The ids in the first row, if the rows below start with those too. Otherwise empty.
std::vector<std::string> IdsOfMatrix(std::span<const SampleRow> rows) {
  const std::vector<std::string>& top = rows[0].cells;
  const size_t width = rows[1].cells.size();
  // R writes no cell in the corner.
  const bool corner = top.size() == width;
  if (width < 3 || (!corner && top.size() + 1 != width)) return {};
  // A first row that is all numbers is an edge.
  if (corner && ParseNumber(top[0], Decimal::kPoint)) return {};
  std::vector<std::string> ids(top.begin() + (corner ? 1 : 0), top.end());
  const std::set<std::string_view> known(ids.begin(), ids.end());
  const auto is_value = [](std::string_view cell) { return MatrixCellValue(cell).has_value(); };
  for (const SampleRow& row : rows.subspan(1, std::min<size_t>(2, rows.size() - 1))) {
    if (!known.contains(row[0])) return {};
    if (!std::all_of(row.cells.begin() + 1, row.cells.end(), is_value)) return {};
  }
  return rows.size() > 2 ? ids : std::vector<std::string>();
}

// Whether the cells from a column on are all 0 or 1, or are a square with zeros on its diagonal.
bool LooksLikeMatrix(std::span<const SampleRow> rows, size_t first_column) {
  constexpr size_t kSmallest = 3;
  constexpr size_t kWiderThanASample = 100;
  if (rows.size() < kSmallest || rows[0].cells.size() < first_column + kSmallest) return false;
  const size_t width = rows[0].cells.size() - first_column;
  bool binary = true;
  bool hollow = rows.size() == width || (rows.size() < width && width > kWiderThanASample);
  for (size_t row = 0; row < rows.size() && (binary || hollow); ++row) {
    for (size_t column = 0; column < width; ++column) {
      const std::optional<double> value = MatrixCellValue(rows[row][first_column + column]);
      if (!value) return false;
      binary &= *value == 0 || *value == 1;
      hollow &= row != column || *value == 0;
    }
  }
  return binary || hollow;
}

bool NamesAnEnd(const SampleRow& row) {
  return std::ranges::any_of(row.cells, [](const std::string& cell) {
    const NameMeaning meaning = MeaningOf(cell, TableKind::kEdges);
    return meaning.strength == kUsualName &&
           (meaning.role == Role::kSource || meaning.role == Role::kTarget);
  });
}

}  // namespace

std::unique_ptr<TableSource> OpenIfAdjacencyMatrix(const TableRequest& request,
                                                   const ImportContext& context) {
  if (request.choices.contains(Role::kSource) || request.choices.contains(Role::kTarget)) {
    return nullptr;
  }
  const InputFile& file = request.files[0];
  const LayoutRequest layout{file.name, request.kind, request.text};
  TrialSplit split = LikeliestSplit(HeadOf(file, context.unpacker), layout, request.text.separator);
  std::erase_if(split.rows, [&](const SampleRow& row) {
    return row.line < request.text.skip_lines.value_or(0);
  });
  const std::span<const SampleRow> rows = split.rows;
  if (rows.size() < 2) return nullptr;

  if (std::vector<std::string> ids = IdsOfMatrix(rows); !ids.empty()) {
    Require(request.files.size() == 1, file.name,
            " is an adjacency matrix, so it cannot be one part beside ", request.files.back().name);
    return std::make_unique<LabelledMatrix>(request, split, std::move(ids), context.unpacker);
  }
  // It may have ids above it, beside it, or in both places but unlike each other.
  const bool matrix = LooksLikeMatrix(rows, 0) || LooksLikeMatrix(rows.subspan(1), 0) ||
                      LooksLikeMatrix(rows, 1) || LooksLikeMatrix(rows.subspan(1), 1);
  Require(
      !matrix || NamesAnEnd(rows[0]), file.name,
      " looks like an adjacency matrix, which needs the same ids in its first row and its first "
      "column; add them, or save it with scipy.sparse.save_npz. If each row is one edge, name "
      "its ends with --source-column and --target-column");
  return nullptr;
}

}  // namespace gannet::internal
