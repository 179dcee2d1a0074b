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
#include "datasets/import/table/typed_header.h"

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

// The columns' names, where every row has more cells than the header. R leaves out the name of its
// first column, the rows' names, and others give one name to a list of features at the end.
std::vector<std::string> ColumnNames(const CsvLayout& layout) {
  std::vector<std::string> names = layout.header;
  const size_t width = layout.rows[0].cells.size();
  const auto full = [&](const SampleRow& row) {
    return row.cells.size() == width && !row.cells.back().empty() &&
           !row[names.size()].starts_with('#');
  };
  if (names.empty() || width <= names.size() || !std::ranges::all_of(layout.rows, full))
    return names;
  const std::string last = names.back();
  const auto plural = [](const std::string& word) {
    return IsListed(word, " features feats list values vector embedding attributes ");
  };
  if (std::ranges::any_of(WordsOf(last), plural)) {
    names.pop_back();
    for (int i = 1; names.size() < width; ++i) names.push_back(Text(last, " ", i));
  } else if (width == names.size() + 1 && layout.dialect.separator != ',' &&
             InferType(layout.rows, 0).distinct && layout.rows[0][0] == "1") {
    names.insert(names.begin(), "");
  }
  return names;
}

Schema InferSchema(const std::string& name, const CsvLayout& layout, const LayoutRequest& request) {
  Schema schema{.name = name, .has_header = !layout.header.empty(), .written_as_text = true};
  schema.line = schema.has_header ? layout.skip_lines : layout.rows[0].line + 1;
  const std::vector<std::string> names = ColumnNames(layout);
  const size_t width = std::max(layout.width, names.size());
  schema.fields.reserve(width);
  for (size_t i = 0; i < width; ++i) {
    schema.fields.push_back(
        {i < names.size() ? names[i] : "", InferType(layout.rows, i, request.text.decimal)});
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
        schema_(InferSchema(files[0].name, layout_, request_)),
        first_width_(schema_.fields.size()),
        decoding_{.dialect = layout_.dialect,
                  .text_ids = context.options.text_ids,
                  .comments_may_be_names = named && !request_.text.comments} {
    if (request_.kind == TableKind::kNodes && schema_.has_header) AddColumnsOfLaterParts();
    for (const Field& field : schema_.fields) names_.push_back(Simplified(field.name));
    ReadTypedHeader(schema_, request_.kind);
    decoding_.positions.resize(schema_.fields.size());
    decoding_.decimals.assign(schema_.fields.size(), request_.text.decimal);
  }

  const Schema& schema() const override { return schema_; }

  void Retype(size_t column, const ColumnType& type) override {
    schema_.fields[column].type = type;
  }

  void Prepare(std::span<const Binding> bindings) override {
    if (request_.text.decimal == Decimal::kDetect) DetectDecimalMarks(bindings);
    for (size_t i = 0; i < bindings.size(); ++i) {
      const Role role = bindings[i].role;
      if (role == Role::kWeight || role == Role::kNodeWeight) decoding_.weight_fields.push_back(i);
      if (role == Role::kId) id_field_ = i;
      schema_.fields[i].decimal = decoding_.decimals[i];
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
    decoding_.width = first_width_;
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

  // Parts of a node table may have columns of their own, which are missing in the other parts.
  void AddColumnsOfLaterParts() {
    std::set<std::string> known;
    for (const Field& field : schema_.fields) known.insert(Simplified(field.name));
    for (const InputFile& file : files_.subspan(1)) {
      const CsvLayout own = LayoutOfLaterPart(file);
      for (size_t i = 0; i < own.header.size(); ++i) {
        if (!known.insert(Simplified(own.header[i])).second) continue;
        schema_.fields.push_back({own.header[i], InferType(own.rows, i, request_.text.decimal)});
      }
    }
  }

  // Finds each field in the header of a later part.
  void MatchColumns(const InputFile& file, const CsvLayout& own) {
    std::multimap<std::string, size_t> unmatched;
    for (size_t i = 0; i < own.header.size(); ++i) unmatched.emplace(Simplified(own.header[i]), i);
    size_t next_lacking = own.header.size();
    bool may_lack = request_.kind == TableKind::kNodes && id_field_.has_value();
    for (size_t i = 0; i < names_.size(); ++i) {
      const auto first = unmatched.lower_bound(names_[i]);
      const bool has = first != unmatched.end() && first->first == names_[i];
      decoding_.positions[i] = has ? unmatched.extract(first).mapped() : next_lacking++;
      may_lack &= has || i != id_field_;
    }
    Require(
        unmatched.empty() && (may_lack || next_lacking == own.header.size()), file.name, ", line ",
        own.skip_lines, ": its columns are not those of the table's first part; if it is another ",
        request_.kind == TableKind::kEdges
            ? "relation, give each file as --edges SOURCE:RELATION:TARGET=FILE"
            : Text("type of node, give each file as --", kTableNames[request_.kind], " TYPE=FILE"));
    decoding_.header = own.header;
    decoding_.width = own.header.size();
  }

  std::span<const InputFile> files_;
  LayoutRequest request_;
  CsvLayout layout_;
  Unpacker& unpacker_;
  Schema schema_;
  size_t first_width_;
  std::vector<std::string> names_;  // Of the fields, Simplified, as the headers have them.
  std::optional<size_t> id_field_;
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
          layout.header.empty()
              ? " has no rows of data; if they start with # or %, pass --comments none"
              : " has a header, and no rows of data");
  return nullptr;
}

}  // namespace

const TableFormat kCsvFormat{[](const InputFile&, Unpacker&) { return true; }, OpenCsv};

}  // namespace gannet::internal
