#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/inputs.h"
#include "datasets/import/staging/row_converter.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

using Use = Staged::Use;

std::string DescribeSeparator(char separator) {
  static const std::map<char, const char*> kNames{{',', "commas"},
                                                  {'\t', "tabs"},
                                                  {';', "semicolons"},
                                                  {Dialect::kBlanks, "blanks"},
                                                  {Dialect::kOneColumn, "one column"}};
  return kNames.contains(separator) ? kNames.at(separator) : Quoted({&separator, 1});
}

bool Has(const TablePlan& plan, Role role) {
  return std::ranges::count(plan.columns, role, &Column::role) > 0;
}

// Adds the table's features, and tells the plan their numbers.
void Stage(const TableRequest& request, const ImportOptions& options, TablePlan& plan,
           StagedTable& table) {
  Staged input{"features", Use::kInput};
  Staged label{"label", Use::kLabel, /*text=*/true};
  bool splits = request.split.has_value();
  for (const Column& column : plan.columns) {
    const bool list = column.profile.kind == CellKind::kList;
    const auto width = static_cast<int64_t>(list ? column.profile.list_width : 1);
    if (column.role == Role::kFeature || column.role == Role::kEdgeFeature) {
      input.width += width;
      if (!plan.header.empty()) input.columns.push_back({column.name, width});
    }
    splits |= column.role >= Role::kSplit && column.role <= Role::kTestMask;
    if (column.role != Role::kLabel) continue;
    label.width += width;
    if (!list && !column.name.empty()) label.classes.push_back(column.name);
    label.text &= label.width == 1 || (list && !options.label_separator.empty());
  }
  if (label.text || std::ssize(label.classes) != label.width) label.classes.clear();
  if (input.width > 0) plan.input = table.Add(input);
  if (label.width > 0) plan.label = table.Add(label);
  if (splits) plan.split = table.Add({"split", Use::kSplit});
  plan.label_is_text = label.text;
  if (request.split) plan.split_bits = static_cast<uint8_t>(1 << *request.split);
  for (Column& column : plan.columns) {
    if (column.role != Role::kKept) continue;
    column.feature = table.Add({column.name.empty() ? Text("column ", column.number) : column.name,
                                Use::kOther, /*text=*/true});
  }
}

// Another part of the table. It may repeat the header, in any order, or have none.
int64_t AdaptToPart(const InputFile& file, SampleRequest request, TablePlan& plan, Intake& intake) {
  request.file = file.name;
  request.text.separator = plan.dialect.separator;
  const std::string head = HeadOf(file, intake.unpacker);
  const bool ambiguous =
      plan.header.empty() || std::ranges::none_of(plan.columns, [](const Column& column) {
        return column.profile.numeric();
      });
  if (ambiguous) request.text.header = false;
  Sample sample = TakeSample(head, request);
  const auto simple = [](const std::vector<std::string>& names) {
    std::multiset<std::string> set;
    for (const std::string& name : names) set.insert(Simplified(name));
    return set;
  };
  if (ambiguous && !sample.rows.empty() && simple(sample.rows[0].cells) == simple(plan.header)) {
    sample.header = sample.rows[0].cells;
    sample.skip_lines = sample.rows[0].next_line;
  }
  if (sample.header.empty() || sample.header == plan.header) return sample.skip_lines;
  Require(simple(sample.header) == simple(plan.header), file.name, ", line ", sample.skip_lines,
          ": its columns are not those of the table's first part");
  std::multimap<std::string, size_t> numbers;
  for (size_t i = 0; i < sample.header.size(); ++i)
    numbers.emplace(Simplified(sample.header[i]), i + 1);
  for (Column& column : plan.columns) {
    column.number = numbers.extract(numbers.lower_bound(Simplified(column.name))).mapped();
  }
  plan.header = sample.header;
  return sample.skip_lines;
}

}  // namespace

void ReadTextTable(const TableRequest& request, Intake& intake) {
  SampleRequest sampling{"", request.kind, request.text};
  if (intake.DefiningTable() != nullptr && intake.named) {
    sampling.is_node = [&](std::string_view name) { return intake.names.Contains(name); };
  }
  TableRequest rest = request;
  Sample sample;
  // A writer that works in parallel may leave some parts without rows.
  for (;; rest.files.erase(rest.files.begin())) {
    sampling.file = rest.files[0].name;
    sample = TakeSample(HeadOf(rest.files[0], intake.unpacker), sampling);
    if (!sample.rows.empty() || rest.files.size() == 1) break;
  }
  const bool edges = request.kind == TableKind::kEdges;
  if (sample.rows.empty()) {
    Require(request.split || (edges && intake.DefiningTable() != nullptr && !sample.header.empty()),
            sampling.file, " has no rows of data; if they start with # or %, pass --comments none");
    return;
  }

  TablePlan plan{sample.dialect, AssignColumns(sample, rest, intake), sample.header, edges,
                 request.text.comments.has_value()};
  const bool positional = !edges && !Has(plan, Role::kId);
  const bool complete = request.kind != TableKind::kLabels;
  StagedTable& table = edges || request.for_edges
                           ? intake.edges
                           : intake.AddNodeTable(sampling.file, complete, positional);
  Stage(request, intake.options, plan, table);
  intake.summary.Say(
      "read", sampling.file,
      rest.files.size() > 1 ? " and " + Counted(rest.files.size() - 1, "more part") : "", " (",
      DescribeSeparator(plan.dialect.separator), sample.header.empty() ? ", no header" : "",
      sample.title_rows > 0 ? ", after " + Counted(sample.title_rows, "title row") : "",
      positional ? ", rows in order" : "", ")");
  intake.summary.Say("", DescribeColumns(plan.columns));

  for (const InputFile& file : rest.files) {
    TablePlan part = plan;
    const int64_t skip =
        &file == rest.files.data() ? sample.skip_lines : AdaptToPart(file, sampling, part, intake);
    intake.ReadText(
        file, edges ? nullptr : &table,
        [&](std::string& block, Batch& batch) { ParseRows(part, intake.options, block, batch); },
        skip, [&](std::string_view text) { return WholeRecords(text, part.dialect); });
  }
  if (&table != &intake.edges) intake.EndNodeTable(table);
}

}  // namespace gannet::internal
