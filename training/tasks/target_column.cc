#include "training/tasks/target_column.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/label_rules.h"
#include "encoders/columns.h"
#include "encoders/edge_labels.h"
#include "graph_engine/query/split_reader.h"
#include "graph_engine/schema.h"
#include "training/tasks/builtin_tasks.h"

namespace gannet::internal {
namespace {

constexpr size_t kMostNumbersAsClasses = 20;
constexpr int64_t kTargetValuesAtOnce = 1 << 20;

// The shortest spelling of a float, since columns are stored as those.
std::string SpellingOf(double number) {
  std::array<char, 64> text{};
  const float rounded = static_cast<float>(number) + 0.0F;  // Without the sign of a zero.
  return {text.data(),
          std::to_chars(text.begin(), text.end(), rounded, std::chars_format::fixed).ptr};
}

std::string ColumnsOf(const GraphInfo& info) {
  std::vector<std::string> names;
  for (const FeatureInfo& feature : info.node_features) {
    if (feature.columns.empty() && feature.width == 1) names.push_back(feature.name);
    for (const ColumnInfo& column : feature.columns) names.push_back(ColumnName(feature, column));
  }
  return names.empty() ? "none" : Printable(Join(names), 400);
}

// It stops once there are more than `most`.
std::set<std::string> DistinctWords(const Graph& graph, const TargetColumn& column, size_t most) {
  std::set<std::string> distinct;
  SplitReader reader(graph, kAllNodes, 1 << 14);
  while (distinct.size() <= most && reader.Next()) {
    for (const std::vector<std::string>& words : column.Words(reader.nodes())) {
      distinct.insert(words.begin(), words.end());
    }
  }
  return distinct;
}

bool LooksLikeClasses(const Graph& graph, const TargetColumn& column) {
  if (column.holds_text()) return true;
  if (column.feature().name == "label") return false;  // The importer has settled that.
  const std::set<std::string> distinct = DistinctWords(graph, column, kMostNumbersAsClasses);
  return distinct.size() <= kMostNumbersAsClasses &&
         std::ranges::none_of(distinct, [](const std::string& number) {
           return number.find('.') != std::string::npos;
         });
}

std::vector<std::string> ClassesOf(const Graph& graph, const TargetColumn& column,
                                   const std::string& name) {
  const std::set<std::string> distinct = DistinctWords(graph, column, kMaxClasses);
  if (distinct.size() < 2 || distinct.size() > kMaxClasses) {
    Fail(ErrorCode::kFailedPrecondition, "a target needs from 2 to ", kMaxClasses, " classes, and ",
         Quoted(name), " has ", distinct.size() < 2 ? "fewer" : "more");
  }
  std::vector<std::string> classes(distinct.begin(), distinct.end());
  if (!column.holds_text()) {
    std::ranges::sort(classes, {}, [](const std::string& number) { return std::stod(number); });
  }
  return classes;
}

}  // namespace

std::optional<TargetColumn> TargetColumn::Find(const Graph& graph, const std::string& name) {
  const std::vector<FeatureInfo>& features = graph.info().node_features;
  const FeatureInfo* whole = FeatureNamed(features, name);
  if (whole != nullptr && (whole->width == 1 || !whole->classes.empty())) {
    return TargetColumn(graph, *whole, 0);
  }
  std::vector<TargetColumn> found;
  std::vector<std::string> full_names;
  for (const FeatureInfo& feature : features) {
    int64_t place = 0;
    for (const ColumnInfo& column : feature.columns) {
      if (IsCalled(feature, column, name) && (column.width == 1 || !feature.classes.empty())) {
        if (feature.name == "label") return TargetColumn(graph, feature, place);
        found.emplace_back(graph, feature, place);
        full_names.push_back(Quoted(ColumnName(feature, column)));
      }
      place += column.width;
    }
  }
  Require(found.size() <= 1, "the target ", Quoted(name), " could be ", Join(full_names, " or "));
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

TargetColumn TargetColumn::Get(const Graph& graph, const std::string& name) {
  if (std::optional<TargetColumn> column = Find(graph, name)) return *std::move(column);
  Fail(ErrorCode::kFailedPrecondition, "the graph's nodes have no column ", Quoted(name),
       " with one value a node; their columns are ", ColumnsOf(graph.info()));
}

bool TargetColumn::holds_sets() const {
  return !feature_.columns.empty() && feature_.columns[0].kind == ColumnKind::kSet;
}

std::vector<double> TargetColumn::Numbers(std::span<const NodeId> nodes) const {
  if (holds_text() || HoldsTimes(feature_) ||
      (!feature_.scaling.empty() && feature_.scaling != "column")) {
    Fail(ErrorCode::kFailedPrecondition, "the target must be plain numbers, and the feature ",
         Quoted(feature_.name), " holds text, times or rows that were normalised; import ",
         "the column as numbers, or as the label with --label-kind number");
  }
  const std::vector<double> spelt = NumbersOfClasses(feature_);
  std::vector<double> numbers;
  const size_t step = 1 + kTargetValuesAtOnce / feature_.width;
  for (size_t first = 0; first < nodes.size(); first += step) {
    const std::span some = nodes.subspan(first, std::min(step, nodes.size() - first));
    const Array<double> rows = graph_.NodeFeatures<double>(some, feature_.name);
    for (size_t i = 0; i < some.size(); ++i) numbers.push_back(rows[i * feature_.width + place_]);
  }
  if (!spelt.empty()) {
    for (double& number : numbers) {
      number = number < 0 ? std::numeric_limits<double>::quiet_NaN()
                          : spelt.at(static_cast<size_t>(number));
    }
  }
  if (feature_.scaling == "column") {
    const double offset = feature_.column_offsets[place_];
    const double factor = feature_.column_factors[place_];
    for (double& number : numbers) {
      number = number / factor + offset;
      // The scaling has rounded, and a whole number should be whole again.
      const double error = 1e-6 * (std::abs(number) + std::abs(offset));
      if (std::abs(number - std::round(number)) <= error) number = std::round(number);
    }
  }
  if (feature_.types.empty()) return numbers;
  const Array<TypeId> types = graph_.NodeTypes(nodes);
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!IsForType(feature_, types[i])) numbers[i] = std::numeric_limits<double>::quiet_NaN();
  }
  return numbers;
}

std::vector<std::vector<std::string>> TargetColumn::Words(std::span<const NodeId> nodes) const {
  std::vector<std::vector<std::string>> words(nodes.size());
  if (!holds_text()) {
    const std::vector<double> numbers = Numbers(nodes);
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (std::isfinite(numbers[i])) words[i] = {SpellingOf(numbers[i])};
    }
    return words;
  }
  std::vector<std::string> texts;
  graph_.ReadNodeFeatures(nodes, {{feature_.name, &texts}});
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!texts[i].empty()) words[i] = holds_sets() ? MembersOf(texts[i]) : std::vector{texts[i]};
  }
  return words;
}

FeatureInfo DescribeTarget(const Graph& graph, const std::string& name, const std::string& task) {
  const TargetColumn column = TargetColumn::Get(graph, name);
  if (!column.feature().classes.empty() && task != kRegressTask) return column.feature();
  FeatureInfo target{.name = column.feature().name == "label" ? "label" : name};
  if (task.empty() ? LooksLikeClasses(graph, column) : task != kRegressTask) {
    target.classes = ClassesOf(graph, column, name);
    target.dtype = DType::kInt32;
    if (column.holds_sets()) target.width = std::ssize(target.classes);
  }
  return target;
}

}  // namespace gannet::internal
