// A part is decompressed in order by whichever thread takes the next chunk. Its values are then
// converted side by side.

#include "datasets/import/formats/arrow/arrow_table.h"

#include <deque>
#include <numeric>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/arrow/arrow_columns.h"
#include "datasets/import/formats/arrow/table_survey.h"
#include "datasets/import/table/typed_header.h"

namespace gannet::internal {
namespace {

class ArrowChunks final : public ChunkStream {
 public:
  ArrowChunks(const ArrowPart& part, ArrowPart::Reader& reader) : part_(part), reader_(reader) {}

  const std::string& name() const override { return part_.name(); }
  double ShareRead() const override { return reader_.ShareRead(); }
  bool Next(Chunk& chunk) override {
    chunk.rows.reset();  // Its memory can serve the next rows.
    chunk.rows = reader_.Next();
    return chunk.rows != nullptr;
  }

 private:
  const ArrowPart& part_;
  ArrowPart::Reader& reader_;
};

class ArrowTable final : public TableSource {
 public:
  ArrowTable(const TableRequest& request, const ImportContext& context)
      : options_(context.options),
        parts_(request.files, context),
        survey_(SurveyTable(parts_, request)),
        schema_{.name = parts_.name(0)} {
    for (const SurveyedColumn& column : survey_.columns) schema_.fields.push_back(column.field);
    ReadTypedHeader(schema_, request.kind);
    // Strings get the second look that text gets. That reads the text of numbers too, which has a
    // point whatever the flag says.
    schema_.written_as_text = request.text.decimal != Decimal::kComma;
  }

  bool has_rows() const { return survey_.has_rows; }
  const Schema& schema() const override { return schema_; }

  void Retype(size_t column, const ColumnType& type) override {
    SurveyedColumn& surveyed = survey_.columns[column];
    const ColumnarField& declared = surveyed.declared;
    if (declared.type != CellType::kText || declared.shape != CellShape::kSingle) return;
    schema_.fields[column].type = type;
    if (surveyed.decimal == Decimal::kDetect) surveyed.decimal = type.mark;
  }

  void Prepare(std::span<const Binding> bindings) override {
    roles_.clear();
    for (size_t i = 0; i < bindings.size(); ++i) {
      const Role role = bindings[i].role;
      const SurveyedColumn& column = survey_.columns[i];
      roles_.push_back(role);
      if (role != Role::kIgnored && !column.refusal.empty()) {
        schema_.Refuse(i, column.refusal, "; to leave the column out, pass --ignore-columns");
      }
      if (IsLabelRole(role)) PrepareLabel(i);
    }
  }

  std::vector<std::string> Describe(bool positional) const override {
    std::vector<std::string> traits{survey_.format == ColumnarFormat::kParquet ? "Parquet"
                                                                               : "Arrow"};
    std::vector<std::string> partial;
    for (const SurveyedColumn& column : survey_.columns) {
      if (column.parts < parts_.size() && !column.field.name.empty()) {
        partial.push_back(Quoted(column.field.name));
      }
    }
    if (!partial.empty()) traits.push_back("some parts lack " + Printable(Join(partial), 200));
    if (positional) traits.emplace_back("rows in order");
    return {Text(NameOfParts(schema_.name, parts_.size()), " (", Join(traits), ")")};
  }

  size_t parts() const override { return parts_.size(); }

  std::unique_ptr<ChunkStream> OpenPart(size_t part) override {
    reader_.reset();
    part_ = parts_.Open(part);
    own_.assign(roles_.size(), nullptr);
    positions_.resize(roles_.size());
    for (size_t i = 0; i < roles_.size(); ++i) {
      if (roles_[i] != Role::kIgnored) own_[i] = part_->Find(survey_.columns[i].key);
      Require(own_[i] != nullptr || roles_[i] != Role::kId, part_->name(), " lacks ",
              schema_.Describe(i), ", which has the ids of the table's other parts");
      positions_[i] = own_[i] != nullptr ? own_[i] - part_->columns().data() : i;
    }
    reader_ = part_->Read(own_, /*sampling=*/false);
    return std::make_unique<ArrowChunks>(*part_, *reader_);
  }

  void Decode(Chunk& chunk, BatchVisitor visit) const override {
    const auto& rows = *static_cast<const PartRows*>(chunk.rows.get());
    std::deque<ColumnValues> values;
    std::vector<std::unique_ptr<TableColumn>> owned;
    std::vector<TableColumn*> columns;
    for (size_t i = 0; i < own_.size(); ++i) {
      CellReading reading{schema_.fields[i].type, survey_.columns[i].decimal, options_.text_ids};
      if (IsLabelRole(roles_[i])) reading.separator = options_.label_separator;
      if (own_[i] == nullptr) {
        owned.push_back(NewConstantColumn("", reading));
      } else if (own_[i]->origin == ArrowPart::Origin::kFolder) {
        owned.push_back(NewConstantColumn(own_[i]->text, reading));
      } else {
        values.push_back(reader_->Values(rows, *own_[i]));
        owned.push_back(NewArrowColumn(values.back(), reading));
      }
      columns.push_back(owned.back().get());
    }
    std::vector<uint64_t> places(rows.batch->rows());
    std::iota(places.begin(), places.end(), rows.first);
    visit({.columns = columns, .end = places.size(), .places = places, .positions = positions_});
  }

 private:
  // With --label-separator, a list names classes, as does a string such as "1|4".
  void PrepareLabel(size_t column) {
    ColumnType& type = schema_.fields[column].type;
    if (!options_.label_separator.empty()) {
      type = ColumnType::Declared(ValueKind::kText);
    } else if (type.kind == ValueKind::kSet &&
               survey_.columns[column].declared.shape != CellShape::kSingle) {
      schema_.Refuse(column, "it has lists; if a row may have several classes, pass ",
                     "--label-separator with a character that is in no class's name, such as '|'");
    }
  }

  const ImportOptions& options_;
  PartSet parts_;
  TableSurvey survey_;
  Schema schema_;
  std::vector<Role> roles_;

  // Of the open part.
  std::unique_ptr<const ArrowPart> part_;
  std::unique_ptr<ArrowPart::Reader> reader_;
  std::vector<const ArrowPart::Column*> own_;  // By field. Null if it is absent or not used.
  std::vector<size_t> positions_;
};

bool IsColumnarFile(const InputFile& file, Unpacker& unpacker) {
  return ColumnarFormatOf(file, unpacker).has_value();
}

std::unique_ptr<TableSource> OpenArrowTable(const TableRequest& request,
                                            const EarlierTables& earlier,
                                            const ImportContext& context) {
  auto table = std::make_unique<ArrowTable>(request, context);
  if (table->has_rows()) return table;
  const bool no_edges = request.kind == TableKind::kEdges && earlier.list_nodes;
  Require(request.split || no_edges, NameOfParts(request.files[0].name, request.files.size()),
          " has no rows");
  return nullptr;
}

}  // namespace

const TableFormat kArrowFormat{IsColumnarFile, OpenArrowTable};

}  // namespace gannet::internal
