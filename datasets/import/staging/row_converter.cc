// The one place where roles are applied to values, for tables of every format.

#include "datasets/import/staging/row_converter.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/staging/cell_values.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/number_column.h"
#include "datasets/import/table/schema_inference.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {
namespace {

using Step = ConversionPlan::Step;

constexpr const char* kGapAdvice = "is a missing value, which --missing-values error refuses";
constexpr const char* kClassListAdvice = "; for lists of classes, pass --label-separator";

uint64_t PlaceOf(const RecordBatch& batch, size_t row) {
  return batch.places.empty() ? row : batch.places[row];
}

class RowConverter {
 public:
  RowConverter(const ConversionPlan& plan, RowBuffer& buffer, Surprises& surprises)
      : plan_(plan), buffer_(buffer), surprises_(surprises) {
    for (const Step& step : plan.steps) {
      if (step.feature >= std::ssize(kept_)) kept_.resize(step.feature + 1);
    }
    if (!plan.edge_type.empty()) start_.type = buffer.Type(Scope::kEdge, plan.edge_type);
  }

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
  // What the value of a kept column borrows.
  struct Kept {
    Time time = 0;
    std::string set;
    uint64_t cells = 0;
  };

  void StartRow() {
    item_ = start_;
    undirected_ = plan_.undirected;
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
        item_.source = ReadKey(column, row, plan_.source_prefix);
        break;
      case Role::kTarget:
        item_.target = ReadKey(column, row, plan_.target_prefix);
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
        if (!plan_.edges) return ReadKept(step, column, row);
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
      case Role::kEdgeLabel:
        ReadLabel(step, column, row);
        break;
      case Role::kSplit:
        split_bits_ |= SplitBitsOf(column.AsText(row), plan_.options, plan_.edges);
        break;
      case Role::kTrainMask:
      case Role::kValMask:
      case Role::kTestMask:
        if (column.AsBoolean(row).value_or(false)) split_bits_ |= 1 << SplitOfMask(step.role);
        break;
      case Role::kKept:
        ReadKept(step, column, row);
        break;
      case Role::kDirection:
        undirected_ = Simplified(column.AsText(row)) == "undirected";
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
      Require(!plan_.edges || std::has_single_bit(static_cast<unsigned>(split_bits_)),
              "it is in more than one split");
      values_.push_back(FeatureValue::Numbers(plan_.split, std::span(&split_bits_, 1)));
    }
    item_.features = values_;
    if (plan_.edges) {
      buffer_.Add(item_);
      if (undirected_) AddReverse();
    } else {
      buffer_.Add(NewNode{item_.source, item_.type, item_.weight, values_});
    }
  }

  // With --undirected, every edge gets its reverse later.
  void AddReverse() {
    if (plan_.options.build.rules.undirected || buffer_.IsOneNode(item_.source, item_.target))
      return;
    std::swap(item_.source, item_.target);
    buffer_.Add(item_);
  }

  int64_t ReadKey(TableColumn& column, size_t row, const std::string& prefix) {
    if (int64_t id = 0; !buffer_.named() && column.AsInteger(row, id)) return id;
    return buffer_.Key(column.AsName(row), prefix);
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
    const char* otherwise = "pass --column-kinds NAME=text to keep it as text";
    if (step.role == Role::kRemoved)
      otherwise = "pass --removed-column none to do without the column";
    if (step.role == Role::kTime) otherwise = "pass --time-column none to do without times";
    return TimeIn(column, row, plan_.schema.fields[step.column], plan_.options, otherwise);
  }

  void ReadKept(const Step& step, TableColumn& column, size_t row) {
    Kept& kept = kept_[step.feature];
    if (step.kind == ColumnKind::kTime) {
      if (IsMissingNumber(column.AsText(row))) return;
      kept.time = ReadTime(step, column, row);
      values_.push_back(FeatureValue::Numbers(step.feature, std::span(&kept.time, 1)));
    } else if (step.kind == ColumnKind::kSet) {
      JoinSet(column.AsSet(row), kept.set);
      AddText(step.feature, kept.set);
    } else {
      const std::string_view text = column.AsText(row);
      if (step.guessed_text && !text.empty()) Probe(step, text, kept);
      AddText(step.feature, text);
    }
  }

  // Looks at a few of a column's cells, since that takes longer than to store them.
  void Probe(const Step& step, std::string_view cell, Kept& kept) {
    constexpr uint64_t kCellsForAProbe = 64;
    if (kept.cells % kCellsForAProbe == 0 && IsMissingNumber(cell)) return;
    if (kept.cells++ % kCellsForAProbe != 0) return;
    ++surprises_.probed[step.column];
    if (KindOf(cell) != ValueKind::kText) ++surprises_.not_text[step.column];
  }

  Time ReadRemovalTime(const Step& step, TableColumn& column, size_t row) const {
    const std::string_view text = column.AsText(row);
    return IsMissing(text) || text == "-1" ? kNever : ReadTime(step, column, row);
  }

  TableColumn::List ReadList(const Step& step, TableColumn& column, size_t row) const {
    const TableColumn::List list = column.AsList(row);
    const size_t width = plan_.schema.fields[step.column].type.width;
    if (list.size != width) {
      RefuseCell(
          column.AsText(row), "has ", Counted(list.size, "item"), ", and other cells have ", width,
          IsLabelRole(step.role) ? kClassListAdvice
                                 : "; for lists of categories, pass --column-kinds NAME=set");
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
    if (std::isnan(number) && plan_.options.missing_values == MissingValues::kError) {
      RefuseCell(column.AsText(row), kGapAdvice);
    }
    input_.push_back(std::isnan(number) ? Gap() : number);
  }

  // NaNs differ in their bits, and equal tables are to give equal bytes.
  float Gap() const {
    const bool zero = plan_.options.missing_values == MissingValues::kZero;
    return zero ? 0 : std::numeric_limits<float>::quiet_NaN();
  }

  void AddInputArray(FeatureValue array) {
    if (plan_.options.missing_values != MissingValues::kKeep && CheckValue(array)) {
      Require(plan_.options.missing_values == MissingValues::kZero, "NaN ", kGapAdvice);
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
    if (failed != nullptr && HasGuessedType(failed->role)) surprises_.refused = true;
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
  Surprises& surprises_;
  NewEdge start_;

  // The row so far.
  NewEdge item_;  // For a node, the source is the id.
  std::vector<FeatureValue> values_;
  std::vector<float> input_;
  std::vector<double> filled_input_;
  std::vector<int8_t> label_flags_;
  size_t missing_label_flags_ = 0;
  int split_bits_ = 0;
  bool undirected_ = false;
  std::vector<Kept> kept_;  // By feature.
};

}  // namespace

void ConvertChunk(const TableSource& source, Chunk& chunk, const ConversionPlan& plan,
                  RowBuffer& buffer, Surprises& surprises) {
  RowConverter converter(plan, buffer, surprises);
  source.Decode(chunk, [&](const RecordBatch& batch) { converter.Convert(batch); });
}

}  // namespace gannet::internal
