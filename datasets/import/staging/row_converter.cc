// The one place where roles are applied to values, for tables of every format.

#include "datasets/import/staging/row_converter.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/number_column.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {
namespace {

using Step = ConversionPlan::Step;

constexpr const char* kClassListAdvice = "; for lists of classes, pass --label-separator";

uint64_t PlaceOf(const RecordBatch& batch, size_t row) {
  return batch.places.empty() ? row : batch.places[row];
}

// The bits of kSplitNames that a word in a split column stands for.
int SplitBitsOf(std::string_view word, const std::vector<std::string>& chosen_words) {
  if (!chosen_words.empty()) {
    const auto found = std::ranges::find(chosen_words, word);
    return found != chosen_words.end() ? 1 << (found - chosen_words.begin()) : 0;
  }
  static const std::map<std::string, int> kBits{
      {"train", 1}, {"training", 1}, {"val", 2},  {"valid", 2},     {"validation", 2}, {"dev", 2},
      {"test", 4},  {"testing", 4},  {"none", 0}, {"unlabeled", 0}, {"unlabelled", 0}, {"", 0}};
  if (IsMissing(word)) return 0;
  const auto found = kBits.find(Simplified(word));
  if (found == kBits.end()) {
    RefuseCell(word,
               "is not train, val or test; give your three words to --split-values, or pass "
               "--split-column none");
  }
  return found->second;
}

class RowConverter {
 public:
  RowConverter(const ConversionPlan& plan, RowBuffer& buffer) : plan_(plan), buffer_(buffer) {}

  void Convert(const RecordBatch& batch) {
    const size_t faulty_row = batch.last_row_fault.empty() ? batch.end : batch.end - 1;
    for (size_t row = batch.begin; row < batch.end; ++row) {
      buffer_.line = static_cast<uint32_t>(PlaceOf(batch, row));
      StartRow();
      const Step* current = nullptr;
      try {
        Require(row != faulty_row, batch.last_row_fault);
        for (const Step& step : plan_.steps) {
          current = &step;
          Read(step, *batch.columns[step.column], row);
        }
        current = nullptr;
        EndRow();
      } catch (const Error& error) {
        Refuse(batch, row, current, error);
      }
    }
  }

 private:
  void StartRow() {
    item_ = {};
    values_.clear();
    input_.clear();
    label_flags_.clear();
    missing_label_flags_ = 0;
    split_bits_ = plan_.split_bits;
  }

  void Read(const Step& step, TableColumn& column, size_t row) {
    switch (step.role) {
      case Role::kSource:
      case Role::kId:
        item_.source = ReadKey(column, row);
        break;
      case Role::kTarget:
        item_.target = ReadKey(column, row);
        break;
      case Role::kWeight:
      case Role::kNodeWeight:
        item_.weight = ReadWeight(step, column, row);
        break;
      case Role::kType:
      case Role::kNodeType:
        item_.type = ReadType(step, column, row);
        break;
      case Role::kTime:
        item_.created = ReadTime(step, column, row);
        break;
      case Role::kRemoved:
        item_.removed = ReadRemovalTime(step, column, row);
        break;
      case Role::kFeature:
      case Role::kEdgeFeature:
        ReadInput(step, column, row);
        break;
      case Role::kLabel:
        ReadLabel(step, column, row);
        break;
      case Role::kSplit:
        split_bits_ |= SplitBitsOf(column.AsText(row), plan_.options.split_values);
        break;
      case Role::kTrainMask:
      case Role::kValMask:
      case Role::kTestMask:
        if (column.AsBoolean(row).value_or(false)) split_bits_ |= 1 << SplitOfMask(step.role);
        break;
      case Role::kKept:
        AddText(step.feature, column.AsText(row));
        break;
      case Role::kIgnored:
        RequireEmpty(column.AsText(row));
        break;
    }
  }

  void EndRow() {
    if (!input_.empty()) values_.push_back(FeatureValue::Numbers(plan_.input, input_));
    if (missing_label_flags_ < label_flags_.size()) {
      Require(missing_label_flags_ == 0, "some of its labels are missing; give all or none");
      values_.push_back(FeatureValue::Numbers(plan_.label, label_flags_));
    }
    if (split_bits_ != 0) {
      values_.push_back(FeatureValue::Numbers(plan_.split, std::span(&split_bits_, 1)));
    }
    item_.features = values_;
    if (plan_.edges) {
      buffer_.Add(item_);
    } else {
      buffer_.Add(NewNode{item_.source, item_.type, item_.weight, values_});
    }
  }

  int64_t ReadKey(TableColumn& column, size_t row) {
    if (int64_t id = 0; !buffer_.named() && column.AsInteger(row, id)) return id;
    return buffer_.Key(column.AsName(row));
  }

  float ReadWeight(const Step& step, TableColumn& column, size_t row) const {
    const float weight = column.AsNumber(row);
    // Where no flag could change the role, the buffer's own refusal says enough.
    if (weight >= 0 || plan_.schema.declares_roles) return weight;
    RefuseCell(column.AsText(row),
               "is no weight, which is a number and not negative; if the column holds something "
               "else, pass ",
               kRoleFlags[step.role], " none");
  }

  TypeId ReadType(const Step& step, TableColumn& column, size_t row) {
    const std::string_view name = column.AsText(row);
    if (name.empty()) {
      RefuseCell(name, "should hold a type; to do without types, pass ", kRoleFlags[step.role],
                 " none");
    }
    return buffer_.Type(plan_.edges ? Scope::kEdge : Scope::kNode, name);
  }

  Time ReadTime(const Step& step, TableColumn& column, size_t row) const {
    if (const std::optional<Time> time = column.AsTime(row)) return *time;
    const char* expected = plan_.schema.fields[step.column].type.numeric()
                               ? "a whole number, as the other times are"
                               : "an ISO date such as 2024-12-31 or 2024-12-31T23:59:00Z";
    RefuseCell(column.AsText(row), "is not ", expected, "; to do without the column, pass ",
               kRoleFlags[step.role], " none");
  }

  Time ReadRemovalTime(const Step& step, TableColumn& column, size_t row) const {
    const std::string_view text = column.AsText(row);
    return IsMissing(text) || text == "-1" ? kNever : ReadTime(step, column, row);
  }

  TableColumn::List ReadList(const Step& step, TableColumn& column, size_t row) const {
    const TableColumn::List list = column.AsList(row);
    const size_t width = plan_.schema.fields[step.column].type.width;
    if (list.size != width) {
      RefuseCell(column.AsText(row), "has ", Counted(list.size, "item"), ", and other cells have ",
                 width, step.role == Role::kLabel ? kClassListAdvice : "");
    }
    return list;
  }

  // One column of binary numbers is taken whole, so that it keeps its dtype and stays sparse.
  void ReadInput(const Step& step, TableColumn& column, size_t row) {
    if (plan_.input_columns == 1) {
      if (const std::optional<FeatureValue> array = column.AsArray(row)) {
        return AddInputArray(*array);
      }
    }
    if (!step.list) return AddInputNumber(column, row);
    const TableColumn::List list = ReadList(step, column, row);
    for (size_t i = 0; i < list.size; ++i) AddInputNumber(list.items, i);
  }

  void AddInputNumber(TableColumn& column, size_t row) {
    const float number = column.AsNumber(row);
    if (std::isnan(number) && !plan_.options.zero_missing_values) {
      RefuseCell(column.AsText(row),
                 "is a missing value; to store 0 for those, pass --missing-values zero");
    }
    input_.push_back(std::isnan(number) ? 0 : number);
  }

  void AddInputArray(FeatureValue array) {
    if (plan_.options.zero_missing_values) {
      for (double& number : AsDoubles(array, filled_input_)) {
        if (std::isnan(number)) number = 0;
      }
      array = FeatureValue::Numbers(0, filled_input_, array.indices);
    }
    array.feature = plan_.input;
    values_.push_back(array);
  }

  void ReadLabel(const Step& step, TableColumn& column, size_t row) {
    if (plan_.label_is_text) return AddText(plan_.label, column.AsText(row));
    if (plan_.label_columns == 1) {
      if (std::optional<FeatureValue> array = column.AsArray(row)) {
        array->feature = plan_.label;
        if (!std::isnan(FirstNumber(*array))) values_.push_back(*array);
        return;
      }
    }
    if (!step.list) return AddLabelFlag(column, row);
    const TableColumn::List list = ReadList(step, column, row);
    for (size_t i = 0; i < list.size; ++i) AddLabelFlag(list.items, i);
  }

  void AddLabelFlag(TableColumn& column, size_t row) {
    try {
      const std::optional<bool> flag = column.AsBoolean(row);
      if (!flag) ++missing_label_flags_;
      label_flags_.push_back(flag.value_or(false) ? 1 : 0);
    } catch (const Error& error) {
      Fail(error.code(), error.what(), kClassListAdvice);
    }
  }

  void AddText(int feature, std::string_view text) {
    if (!text.empty()) values_.push_back(FeatureValue::String(feature, text));
  }

  static void RequireEmpty(std::string_view cell) {
    if (cell.empty()) return;
    RefuseCell(cell,
               "is in a column without a name or earlier values; name the column, or pass "
               "--ignore-columns");
  }

  // `failed` is null if the fault is in the row as a whole.
  [[noreturn]] void Refuse(const RecordBatch& batch, size_t row, const Step* failed,
                           const Error& error) const {
    std::string text = ": ";
    // Columns that a format has made up would mean nothing to the user.
    if (!plan_.schema.declares_roles) {
      if (failed != nullptr) {
        const size_t column = failed->column;
        const size_t position = batch.positions.empty() ? column : batch.positions[column];
        text = Text(", ", DescribeColumn(plan_.schema.fields[column], position), ": ");
      }
      text += Subject(batch, row, failed);
    }
    text += error.what();
    if (buffer_.has_lines) throw LineFault{buffer_.line, text, error.code()};
    throw RowFault{PlaceOf(batch, row), text, error.code()};
  }

  // Such as "node 7: ", unless the fault is in the id itself.
  std::string Subject(const RecordBatch& batch, size_t row, const Step* failed) const {
    std::map<Role, std::string> ids;
    for (const Step& step : plan_.steps) {
      const Role role = step.role;
      if (role != Role::kSource && role != Role::kTarget && role != Role::kId) continue;
      if (&step == failed) return "";
      const std::string_view id = batch.columns[step.column]->AsText(row);
      ids[role] = buffer_.named() ? Quoted(id) : Printable(id);
    }
    if (plan_.edges) {
      return Text("the edge from ", ids[Role::kSource], " to ", ids[Role::kTarget], ": ");
    }
    return ids.empty() ? "" : Text("node ", ids[Role::kId], ": ");
  }

  const ConversionPlan& plan_;
  RowBuffer& buffer_;

  // The row so far.
  NewEdge item_;  // For a node, the source is the id.
  std::vector<FeatureValue> values_;
  std::vector<float> input_;
  std::vector<double> filled_input_;
  std::vector<int8_t> label_flags_;
  size_t missing_label_flags_ = 0;
  int split_bits_ = 0;
};

}  // namespace

void ConvertChunk(const TableSource& source, Chunk& chunk, const ConversionPlan& plan,
                  RowBuffer& buffer) {
  RowConverter converter(plan, buffer);
  source.Decode(chunk, [&](const RecordBatch& batch) { converter.Convert(batch); });
}

}  // namespace gannet::internal
