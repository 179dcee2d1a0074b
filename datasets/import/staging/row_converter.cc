#include "datasets/import/staging/row_converter.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

constexpr size_t kNone = std::string_view::npos;

template <class... Parts>
[[noreturn]] void Wrong(std::string_view cell, const Parts&... parts) {
  Fail(ErrorCode::kInvalidArgument, cell.empty() ? "the empty cell" : Quoted(cell), " ", parts...);
}

// Among integer ids, these are accidents rather than names.
bool IsStray(std::string_view id) {
  const std::string word = Simplified(id);
  // Such as 1.2E+15 or 90'000, which a spreadsheet has reformatted.
  const bool formatted =
      ParseNumber(id, Decimal::kPoint) && id.find_first_not_of("+-0123456789") != kNone;
  return IsMissing(id) || word == "total" || word == "sum" || word == "none" || word == "inf" ||
         formatted || id.starts_with('#') || id.find_first_of(" ,\t") != kNone;
}

class RowParser {
 public:
  RowParser(const TablePlan& plan, const ImportOptions& options, Batch& batch)
      : plan_(plan), options_(options), batch_(batch) {}

  void Parse(std::span<const std::string_view> cells) {
    cells_ = cells;
    item_ = {};
    input_.clear();
    labels_.clear();
    values_.clear();
    missing_labels_ = 0;
    split_ = plan_.split_bits;
    const Column* at = nullptr;
    try {
      if (cells.size() > plan_.columns.size()) CheckExtraCells();
      for (const Column& column : plan_.columns) {
        at = &column;
        Take(column, CellOf(column));
      }
      at = nullptr;
      Add();
    } catch (const Error& error) {
      throw LineFault{
          batch_.line,
          Text(at != nullptr ? ", " + at->Describe() : "", ": ", Subject(at), error.what()),
          error.code()};
    }
  }

 private:
  std::string_view CellOf(const Column& column) const {
    return column.number <= cells_.size() ? cells_[column.number - 1] : std::string_view();
  }

  // Such as "node 7: ", unless the fault is in the id itself.
  std::string Subject(const Column* at) const {
    std::map<std::optional<Role>, std::string> ids;
    for (const Column& column : plan_.columns) {
      if (column.role != Role::kSource && column.role != Role::kTarget && column.role != Role::kId)
        continue;
      if (&column == at) return "";
      ids[column.role] = batch_.named() ? Quoted(CellOf(column)) : Printable(CellOf(column));
    }
    if (plan_.edges)
      return Text("the edge from ", ids[Role::kSource], " to ", ids[Role::kTarget], ": ");
    return ids.empty() ? "" : Text("node ", ids[Role::kId], ": ");
  }

  void CheckExtraCells() const {
    const auto extra = cells_.subspan(plan_.columns.size());
    if (extra[0].starts_with('#') || std::ranges::all_of(extra, &std::string_view::empty)) return;
    Fail(ErrorCode::kInvalidArgument, "it has ", cells_.size(), " cells, and the table has ",
         plan_.columns.size(),
         " columns; quote cells that hold the separator, or check --separator "
         "and --header");
  }

  void Take(const Column& column, std::string_view cell) {
    const Role role = column.role.value_or(Role::kIgnored);
    switch (role) {
        // clang-format off
      case Role::kSource: case Role::kId: item_.source = Key(column, cell); break;
      case Role::kTarget: item_.target = Key(column, cell); break;
      case Role::kWeight: case Role::kNodeWeight: item_.weight = Weight(column, cell, role); break;
      case Role::kType: item_.type = Type(Scope::kEdge, cell, role); break;
      case Role::kNodeType: item_.type = Type(Scope::kNode, cell, role); break;
      case Role::kTime: item_.created = Moment(column, cell, role); break;
      case Role::kRemoved: item_.removed = IsMissing(cell) || cell == "-1" ? kNever : Moment(column, cell, role); break;
      case Role::kFeature: case Role::kEdgeFeature: TakeFeature(column, cell); break;
      case Role::kLabel: TakeLabel(column, cell); break;
      case Role::kSplit: split_ |= SplitBits(cell); break;
      case Role::kTrainMask: split_ |= Flag(cell) ? 1 : 0; break;
      case Role::kValMask: split_ |= Flag(cell) ? 2 : 0; break;
      case Role::kTestMask: split_ |= Flag(cell) ? 4 : 0; break;
      case Role::kKept: if (!cell.empty()) values_.push_back(FeatureValue::String(column.feature, cell)); break;
        // clang-format on
      case Role::kIgnored:
        if (!cell.empty() && !column.chosen && column.profile.empty) {
          Wrong(cell,
                "is in a column without a name or earlier values; name the column, or pass "
                "--ignore-columns");
        }
    }
  }

  int64_t Key(const Column& column, std::string_view cell) {
    if (const std::optional<int64_t> id = ParseInteger(cell); id && !batch_.named()) return *id;
    if (cell.empty())
      Wrong(cell, "should hold an id; if the row has other cells, check --separator");
    if (!options_.text_ids && column.profile.kind == CellKind::kInteger && !ParseInteger(cell) &&
        IsStray(cell)) {
      Wrong(cell,
            "is not an integer, as the other ids are; if it is a node's name, pass --text-ids");
    }
    // pandas writes 7.0 for 7 where a column has gaps.
    const bool padded =
        !options_.text_ids && cell.ends_with(".0") && column.profile.kind == CellKind::kInteger;
    return batch_.Key(padded && ParseInteger(cell) ? cell.substr(0, cell.size() - 2) : cell);
  }

  // Nothing for a missing value.
  static std::optional<float> Number(const Column& column, std::string_view cell) {
    const std::optional<double> number = ParseNumber(cell, column.decimal);
    if (number && std::isfinite(static_cast<float>(*number))) return static_cast<float>(*number);
    if (IsMissing(cell)) return std::nullopt;
    if (number) Wrong(cell, "is infinite, or too large for 32 bits");
    if (const std::optional<bool> flag = ParseBoolean(cell); flag && cell.size() > 1) return *flag;
    if (ParseNumber(cell, Decimal::kPoint) || ParseNumber(cell, Decimal::kComma)) {
      Wrong(cell,
            "has a mark that could be decimal or could group thousands; pass --decimal point or "
            "--decimal comma");
    }
    Wrong(cell, "is not a number; to leave the column out, pass --ignore-columns");
  }

  static float Weight(const Column& column, std::string_view cell, Role role) {
    if (cell.starts_with('{') && cell.ends_with('}')) {  // As NetworkX writes an edge's data.
      constexpr std::string_view kKey = "'weight':";
      const size_t key = cell.find(kKey);
      if (key == kNone) return 1;
      cell.remove_prefix(key + kKey.size());
      cell = Trim(cell.substr(0, cell.find_first_of(",}")));
    }
    const std::optional<float> weight = Number(column, cell);
    if (!weight || *weight < 0) {
      Wrong(cell,
            "is no weight, which is a number and not negative; if the column holds something "
            "else, pass ",
            kRoleFlags[role], " none");
    }
    return *weight;
  }

  TypeId Type(Scope scope, std::string_view cell, Role role) {
    if (cell.empty())
      Wrong(cell, "should hold a type; to do without types, pass ", kRoleFlags[role], " none");
    return batch_.Type(scope, cell);
  }

  static Time Moment(const Column& column, std::string_view cell, Role role) {
    const bool dates = column.profile.kind == CellKind::kDate;
    if (!column.profile.numeric()) {
      if (const std::optional<Time> time = ParseDate(cell)) return *time;
    }
    if (!dates) {
      if (const std::optional<int64_t> time = ParseInteger(cell)) return *time;
      // Only of Unix time is it safe to drop the fraction.
      const double time = ParseNumber(cell, column.decimal).value_or(0);
      if (time > 1e8 && time < 1e15) return static_cast<Time>(time);
    }
    Wrong(cell, "is not ",
          column.profile.numeric() ? "a whole number, as the other times are"
                                   : "an ISO date such as 2024-12-31 or 2024-12-31T23:59:00Z",
          "; to do without the column, pass ", kRoleFlags[role], " none");
  }

  std::span<const std::string_view> Items(const Column& column, const std::string_view& cell) {
    if (column.profile.kind != CellKind::kList) return {&cell, 1};
    SplitVector(cell, items_);
    if (IsMissing(cell)) items_.assign(column.profile.list_width, cell);
    if (items_.size() != column.profile.list_width) {
      Wrong(cell, "has ", Counted(items_.size(), "item"), ", and other cells have ",
            column.profile.list_width,
            column.role == Role::kLabel ? "; for lists of classes, pass --label-separator" : "");
    }
    return items_;
  }

  void TakeFeature(const Column& column, std::string_view cell) {
    for (const std::string_view item : Items(column, cell)) {
      const std::optional<float> number = Number(column, item);
      if (!number && !options_.zero_missing_values) {
        Wrong(item, "is a missing value; to store 0 for those, pass --missing-values zero");
      }
      input_.push_back(number.value_or(0));
    }
  }

  void TakeLabel(const Column& column, std::string_view cell) {
    if (plan_.label_is_text) {
      if (!cell.empty()) values_.push_back(FeatureValue::String(plan_.label, cell));
      return;
    }
    for (const std::string_view item : Items(column, cell)) {
      missing_labels_ += IsMissing(item);
      labels_.push_back(Flag(item, "; for lists of classes, pass --label-separator") ? 1 : 0);
    }
  }

  static bool Flag(std::string_view cell, const char* advice = "") {
    if (IsMissing(cell)) return false;
    if (const std::optional<bool> flag = ParseBoolean(cell)) return *flag;
    const double number = ParseNumber(cell, Decimal::kDetect).value_or(-1);
    if (number != 0 && number != 1) Wrong(cell, "is not true, false, 1 or 0", advice);
    return number == 1;
  }

  int SplitBits(std::string_view cell) const {
    if (!options_.split_values.empty()) {
      const auto found = std::ranges::find(options_.split_values, cell);
      return found != options_.split_values.end() ? 1 << (found - options_.split_values.begin())
                                                  : 0;
    }
    static const std::map<std::string, int> kBits{
        {"train", 1}, {"training", 1}, {"val", 2},  {"valid", 2},     {"validation", 2}, {"dev", 2},
        {"test", 4},  {"testing", 4},  {"none", 0}, {"unlabeled", 0}, {"unlabelled", 0}, {"", 0}};
    if (IsMissing(cell)) return 0;
    const auto found = kBits.find(Simplified(cell));
    if (found == kBits.end()) {
      Wrong(cell,
            "is not train, val or test; give your three words to --split-values, or pass "
            "--split-column none");
    }
    return found->second;
  }

  void Add() {
    if (plan_.input >= 0) values_.push_back(FeatureValue::Numbers(plan_.input, input_));
    if (missing_labels_ < labels_.size()) {
      Require(missing_labels_ == 0, "some of its labels are missing; give all or none");
      values_.push_back(FeatureValue::Numbers(plan_.label, labels_));
    }
    if (split_ != 0) values_.push_back(FeatureValue::Numbers(plan_.split, std::span(&split_, 1)));
    item_.features = values_;
    if (plan_.edges) {
      batch_.Add(item_);
    } else {
      batch_.Add(NewNode{item_.source, item_.type, item_.weight, values_});
    }
  }

  const TablePlan& plan_;
  const ImportOptions& options_;
  Batch& batch_;
  std::span<const std::string_view> cells_;
  NewEdge item_;  // For a node, the source is the id.
  std::vector<float> input_;
  std::vector<int8_t> labels_;
  size_t missing_labels_ = 0;
  int split_ = 0;
  std::vector<FeatureValue> values_;
  std::vector<std::string_view> items_;
};

// With names, "#sun,#rain" is likelier to be an edge between hashtags than a comment.
void CheckComment(const TablePlan& plan, const Records& records, const Batch& batch) {
  const std::string_view first = records.cells()[0];
  if (plan.comments_chosen || !batch.named() || records.cells().size() != plan.columns.size() ||
      first.size() < 2 || first.find(' ') != kNone || first[1] == first[0]) {
    return;
  }
  throw LineFault{records.line(), Text(", column 1: ", Quoted(first),
                                       " could start a comment or be a name; "
                                       "pass --comments none or --comments '",
                                       first[0], "'")};
}

}  // namespace

void ParseRows(const TablePlan& plan, const ImportOptions& options, std::string_view block,
               Batch& batch) {
  RowParser parser(plan, options, batch);
  Records records(block, plan.dialect);
  while (records.Next()) {
    const std::vector<std::string_view>& cells = records.cells();
    batch.line = records.line();
    const char first = cells[0].empty() ? ' ' : cells[0][0];
    if (records.comment()) {
      CheckComment(plan, records, batch);
    } else if ((first >= '0' && first <= '9') ||
               !(IsFiller(cells) || std::ranges::equal(cells, plan.header))) {
      parser.Parse(cells);  // The header may come again, where parts were joined.
    }
  }
  batch.line = records.next_line();
}

}  // namespace gannet::internal
