// Delimited text as a table. Its layout and the types of its columns are inferred from the first
// rows of the first part.

#include "datasets/import/formats/csv/csv_table.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/csv/csv_decoder.h"
#include "datasets/import/formats/csv/layout_detection.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

std::string DescribeSeparator(char separator) {
  static const std::map<char, const char*> kNames{{',', "commas"},
                                                  {'\t', "tabs"},
                                                  {';', "semicolons"},
                                                  {Dialect::kBlanks, "blanks"},
                                                  {Dialect::kOneColumn, "one column"}};
  return kNames.contains(separator) ? kNames.at(separator) : Quoted({&separator, 1});
}

Schema InferSchema(const std::string& name, const CsvLayout& layout, Decimal decimal) {
  Schema schema{.name = name, .has_header = !layout.header.empty(), .written_as_text = true};
  schema.line = schema.has_header ? layout.skip_lines : layout.rows[0].line + 1;
  schema.fields.reserve(layout.width);
  for (size_t i = 0; i < layout.width; ++i) {
    schema.fields.push_back(
        {i < layout.header.size() ? layout.header[i] : "", InferType(layout.rows, i, decimal)});
  }
  return schema;
}

std::multiset<std::string> SimplifiedNames(const std::vector<std::string>& names) {
  std::multiset<std::string> simplified;
  for (const std::string& name : names) simplified.insert(Simplified(name));
  return simplified;
}

class CsvTable final : public TableSource {
 public:
  // `layout` is that of the first of `files`, and was detected with `request`.
  CsvTable(std::span<const InputFile> files, LayoutRequest request, CsvLayout layout, bool named,
           const ImportContext& context)
      : files_(files),
        request_(std::move(request)),
        layout_(std::move(layout)),
        unpacker_(context.unpacker),
        schema_(InferSchema(files[0].name, layout_, request_.text.decimal)),
        decoding_{.dialect = layout_.dialect,
                  .positions = std::vector<size_t>(layout_.width),
                  .decimals = std::vector<Decimal>(layout_.width, request_.text.decimal),
                  .text_ids = context.options.text_ids,
                  .comments_may_be_names = named && !request_.text.comments} {}

  const Schema& schema() const override { return schema_; }

  void Prepare(std::span<const Binding> bindings) override {
    if (request_.text.decimal == Decimal::kDetect) DetectDecimalMarks(bindings);
    for (size_t i = 0; i < bindings.size(); ++i) {
      const Role role = bindings[i].role;
      if (role == Role::kWeight || role == Role::kNodeWeight) decoding_.weight_fields.push_back(i);
    }
  }

  std::vector<std::string> Describe(bool positional) const override {
    std::vector<std::string> traits{DescribeSeparator(layout_.dialect.separator)};
    if (!schema_.has_header) traits.emplace_back("no header");
    if (layout_.title_rows > 0)
      traits.push_back("after " + Counted(layout_.title_rows, "title row"));
    if (positional) traits.emplace_back("rows in order");
    return {Text(NameOfParts(schema_.name, files_.size()), " (", Join(traits), ")")};
  }

  size_t parts() const override { return files_.size(); }

  std::unique_ptr<ChunkStream> OpenPart(size_t part) override {
    const InputFile& file = files_[part];
    decoding_.header = layout_.header;
    std::iota(decoding_.positions.begin(), decoding_.positions.end(), 0);
    int64_t skip_lines = layout_.skip_lines;
    if (part > 0) {
      const CsvLayout own = LayoutOfLaterPart(file);
      skip_lines = own.skip_lines;
      if (!own.header.empty() && own.header != layout_.header) MatchColumns(file, own);
    }
    return TextChunks(file, unpacker_, skip_lines, [this](std::string_view text) {
      return WholeRecords(text, layout_.dialect);
    });
  }

  void Decode(Chunk& chunk, BatchVisitor visit) const override {
    DecodeCsv(schema_, decoding_, chunk, visit);
  }

 private:
  // A column whose numbers show no mark takes that of the others, if they agree.
  void DetectDecimalMarks(std::span<const Binding> bindings) {
    std::set<Decimal> marks;
    for (size_t i = 0; i < bindings.size(); ++i) {
      const Decimal mark = schema_.fields[i].type.mark;
      if (bindings[i].role != Role::kKept && mark != Decimal::kDetect) marks.insert(mark);
    }
    for (size_t i = 0; i < bindings.size(); ++i) {
      SettleLoneCommas(i, bindings[i].role);
      const ColumnType& type = schema_.fields[i].type;
      const bool borrows =
          type.mark == Decimal::kDetect && marks.size() == 1 && type.kind != ValueKind::kList;
      decoding_.decimals[i] = borrows ? *marks.begin() : type.mark;
    }
  }

  // A cell such as "1,0" could be one number or a list of two.
  void SettleLoneCommas(size_t column, Role role) {
    Field& field = schema_.fields[column];
    if (!field.type.all_commas || !field.type.numeric() || field.type.kind == ValueKind::kList ||
        layout_.dialect.separator == ';') {
      return;
    }
    if (role == Role::kLabel) {
      field.type = InferType(layout_.rows, column, Decimal::kPoint);
      return;
    }
    const NameMeaning meaning = MeaningOf(field.name, request_.kind);
    if (TakesManyColumns(meaning.role) && meaning.strength == kPossibleName) {
      schema_.Refuse(
          column, Quoted(layout_.rows[0][column]),
          " could be one number or two; pass --decimal comma for one, or --decimal point "
          "for two");
    }
  }

  // It may repeat the header, in any order, or have none.
  CsvLayout LayoutOfLaterPart(const InputFile& file) const {
    LayoutRequest request = request_;
    request.file = file.name;
    request.text.separator = layout_.dialect.separator;
    // Without numbers below it, a header can be told from data only by the first part's names.
    const auto numeric = [](const Field& field) { return field.type.numeric(); };
    const bool by_names = !schema_.has_header || std::ranges::none_of(schema_.fields, numeric);
    if (by_names) request.text.header = false;
    CsvLayout own = DetectLayout(HeadOf(file, unpacker_), request);
    if (by_names && !own.rows.empty() &&
        SimplifiedNames(own.rows[0].cells) == SimplifiedNames(layout_.header)) {
      own.header = own.rows[0].cells;
      own.skip_lines = own.rows[0].next_line;
    }
    return own;
  }

  // Finds each field in the header of a later part.
  void MatchColumns(const InputFile& file, const CsvLayout& own) {
    Require(SimplifiedNames(own.header) == SimplifiedNames(layout_.header), file.name, ", line ",
            own.skip_lines, ": its columns are not those of the table's first part");
    std::multimap<std::string, size_t> unmatched;
    for (size_t i = 0; i < own.header.size(); ++i) unmatched.emplace(Simplified(own.header[i]), i);
    for (size_t i = 0; i < schema_.fields.size(); ++i) {
      const auto first = unmatched.lower_bound(Simplified(schema_.fields[i].name));
      decoding_.positions[i] = unmatched.extract(first).mapped();
    }
    decoding_.header = own.header;
  }

  std::span<const InputFile> files_;
  LayoutRequest request_;
  CsvLayout layout_;
  Unpacker& unpacker_;
  Schema schema_;
  CsvDecoding decoding_;  // Of the open part.
};

std::unique_ptr<TableSource> OpenCsv(const TableRequest& request, const EarlierTables& earlier,
                                     const ImportContext& context) {
  LayoutRequest detection{"", request.kind, request.text, earlier.is_node};
  CsvLayout layout;
  // A writer that works in parallel may leave some parts without rows.
  for (std::span files = request.files; !files.empty(); files = files.subspan(1)) {
    detection.file = files[0].name;
    layout = DetectLayout(HeadOf(files[0], context.unpacker), detection);
    if (layout.rows.empty()) continue;
    return std::make_unique<CsvTable>(files, detection, std::move(layout), earlier.named, context);
  }
  const bool no_edges =
      request.kind == TableKind::kEdges && earlier.list_nodes && !layout.header.empty();
  Require(request.split || no_edges, detection.file,
          " has no rows of data; if they start with # or %, pass --comments none");
  return nullptr;
}

}  // namespace

const TableFormat kCsvFormat{[](const InputFile&, Unpacker&) { return true; }, OpenCsv};

}  // namespace gannet::internal
