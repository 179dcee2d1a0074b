#include "datasets/import/formats/arrow/table_survey.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/arrow/column_sample.h"
#include "datasets/import/table/column_choice.h"

namespace gannet::internal {
namespace {

constexpr size_t kSurveyRows = 1000;
constexpr size_t kSurveyCells = 250'000;
constexpr size_t kFewestSurveyRows = 16;

// Columns of one family can be parts of one: a writer may choose integers or floats for each part.
enum class Family : uint8_t { kSingle, kTime, kNumberList, kTextList };

Family FamilyOf(const ColumnarField& field) {
  if (field.shape != CellShape::kSingle) {
    return field.type == CellType::kText ? Family::kTextList : Family::kNumberList;
  }
  const bool time = field.type == CellType::kDate || field.type == CellType::kTimestamp;
  return time ? Family::kTime : Family::kSingle;
}

class Surveyor {
 public:
  Surveyor(PartSet& parts, const TableRequest& request) : parts_(parts), request_(request) {
    const auto ignored = request.choices.find(Role::kIgnored);
    if (ignored == request.choices.end()) return;
    for (const std::string& text : ignored->second) {
      if (const auto choice = ChoiceFor(Schema(), request, text)) ignored_.insert(choice->column);
    }
  }

  TableSurvey Run() && {
    for (size_t part = 0; part < parts_.size(); ++part) Merge(*parts_.Open(part), part);
    const auto named = std::ranges::stable_partition(
        columns_, [](const SurveyedColumn& column) { return IsUnnamedIndex(column.key.first); });
    if (named.begin() != columns_.begin()) parts_.IncludeDefaultIndex();

    samples_.resize(columns_.size());
    SampleFirstRows();
    SampleColumnsWithoutValues();
    for (size_t i = 0; i < columns_.size(); ++i) Describe(columns_[i], samples_[i]);
    return {std::move(columns_), format_, sampled_rows_ > 0};
  }

 private:
  void Merge(const ArrowPart& part, size_t number) {
    if (number == 0) format_ = part.format();
    for (const ArrowPart::Column& own : part.columns()) {
      const auto [place, fresh] = places_.emplace(own.key, columns_.size());
      if (fresh) columns_.push_back({.key = own.key, .declared = own.field});
      SurveyedColumn& column = columns_[place->second];
      ++column.parts;
      MergeType(column, own.field, part.name());
    }
    if (request_.kind != TableKind::kEdges) return;
    for (const SurveyedColumn& column : columns_) {
      const std::string& name = column.key.first;
      if (column.parts == number + 1 || IsUnnamedIndex(name) || ignored_.contains(name)) continue;
      Fail(ErrorCode::kInvalidArgument, part.name(),
           ": its columns are not those of the table's first part, ", parts_.name(0),
           "; only one of them has ", Quoted(name),
           ". If it is another relation, give each file as --edges SOURCE:RELATION:TARGET=FILE");
    }
  }

  // A part with nothing but nulls in a column may give it no type.
  static void MergeType(SurveyedColumn& column, const ColumnarField& own, const std::string& part) {
    if (!column.refusal.empty()) return;
    const auto untyped = [](const ColumnarField& field, const ColumnarField& other) {
      return field.type == CellType::kNull &&
             (field.shape == CellShape::kSingle || other.shape != CellShape::kSingle);
    };
    if (own.type == CellType::kUnsupported) {
      column.refusal = Text("its type, ", Printable(own.type_name, 200), ", cannot be imported");
    } else if (untyped(column.declared, own)) {
      column.declared = own;
    } else if (!untyped(own, column.declared) && FamilyOf(own) != FamilyOf(column.declared)) {
      column.refusal = Text("it is ", Printable(own.type_name), " in ", part, ", and ",
                            Printable(column.declared.type_name), " in an earlier part");
    }
  }

  bool IsSampled(const SurveyedColumn& column) const {
    return column.refusal.empty() && !ignored_.contains(column.key.first);
  }

  // By column: the part's own, or null if it has none or `wanted` is false.
  template <class Predicate>
  std::vector<const ArrowPart::Column*> ColumnsOf(const ArrowPart& part,
                                                  const Predicate& wanted) const {
    std::vector<const ArrowPart::Column*> found(columns_.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (IsSampled(columns_[i]) && wanted(i)) found[i] = part.Find(columns_[i].key);
    }
    return found;
  }

  size_t WantedRows() const {
    return std::clamp(kSurveyCells / (columns_.size() + 1), kFewestSurveyRows, kSurveyRows);
  }

  void SampleFirstRows() {
    for (size_t number = 0; number < parts_.size() && sampled_rows_ < WantedRows(); ++number) {
      const std::unique_ptr<const ArrowPart> part = parts_.Open(number);
      const auto own = ColumnsOf(*part, [](size_t) { return true; });
      const auto reader = part->Read(own, /*sampling=*/true);
      while (sampled_rows_ < WantedRows()) {
        const std::shared_ptr<const PartRows> rows = reader->Next();
        if (rows == nullptr) break;
        const size_t count = std::min(rows->batch->rows(), WantedRows() - sampled_rows_);
        for (size_t i = 0; i < own.size(); ++i) {
          if (own[i] == nullptr || own[i]->origin == ArrowPart::Origin::kFolder) {
            const std::string text = own[i] != nullptr ? own[i]->text : "";
            for (size_t row = 0; row < count; ++row) samples_[i].AddText(text);
            continue;
          }
          const ColumnValues values = reader->Values(*rows, *own[i]);
          for (size_t row = 0; row < count; ++row) samples_[i].Add(values, row);
        }
        sampled_rows_ += count;
      }
    }
  }

  // A column may start with nulls, or be only in later parts. Nulls are quick to read.
  void SampleColumnsWithoutValues() {
    const auto lacks_value = [&](size_t i) {
      return IsSampled(columns_[i]) && columns_[i].declared.type != CellType::kNull &&
             !samples_[i].has_value();
    };
    for (size_t number = 0; number < parts_.size(); ++number) {
      bool any_lacks = false;
      for (size_t i = 0; i < columns_.size(); ++i) any_lacks = any_lacks || lacks_value(i);
      if (!any_lacks) return;
      const std::unique_ptr<const ArrowPart> part = parts_.Open(number);
      SampleValues(*part, ColumnsOf(*part, lacks_value));
    }
  }

  // Reads on until each of the columns has shown enough values, or the part ends.
  void SampleValues(const ArrowPart& part, std::vector<const ArrowPart::Column*> own) {
    for (size_t i = 0; i < own.size(); ++i) {
      if (own[i] == nullptr || own[i]->origin != ArrowPart::Origin::kFolder) continue;
      if (!own[i]->text.empty()) samples_[i].AddText(own[i]->text);
      own[i] = nullptr;
    }
    const auto reader = part.Read(own, /*sampling=*/true);
    std::vector<size_t> found(own.size());
    while (std::ranges::count(own, nullptr) < std::ssize(own)) {
      const std::shared_ptr<const PartRows> rows = reader->Next();
      if (rows == nullptr) return;
      for (size_t i = 0; i < own.size(); ++i) {
        if (own[i] == nullptr) continue;
        const ColumnValues values = reader->Values(*rows, *own[i]);
        for (size_t row = 0; row < rows->batch->rows() && found[i] < WantedRows(); ++row) {
          if (!ColumnSample::IsValue(values, row)) continue;
          samples_[i].Add(values, row);
          ++found[i];
        }
        if (found[i] == WantedRows()) own[i] = nullptr;
      }
    }
  }

  void Describe(SurveyedColumn& column, const ColumnSample& sample) const {
    const bool strings = column.declared.type == CellType::kText;
    if (strings) column.decimal = request_.text.decimal;
    column.field = sample.Describe(column.declared, column.decimal);
    ColumnType& type = column.field.type;
    if (!IsSampled(column)) type = ColumnType::Declared(ValueKind::kText);
    if (column.decimal == Decimal::kDetect) column.decimal = type.mark;
    if (type.width > kMaxColumns) {
      column.refusal =
          Text("its lists have ", type.width, " items, and the limit is ", kMaxColumns);
    }
  }

  PartSet& parts_;
  const TableRequest& request_;
  std::set<std::string> ignored_;  // By name, and so never read.
  ColumnarFormat format_ = ColumnarFormat::kParquet;
  std::vector<SurveyedColumn> columns_;
  std::map<ColumnKey, size_t> places_;  // While the parts are merged.
  std::vector<ColumnSample> samples_;   // By column.
  size_t sampled_rows_ = 0;
};

}  // namespace

TableSurvey SurveyTable(PartSet& parts, const TableRequest& request) {
  return Surveyor(parts, request).Run();
}

}  // namespace gannet::internal
