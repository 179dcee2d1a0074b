#include "datasets/import/staging/conversion_plan.h"

#include <algorithm>

#include "base/fail.h"

namespace gannet::internal {
namespace {

// Each feature column adds its numbers to one input.
void PlanInput(ConversionPlan& plan, std::span<const Binding> bindings, StagedTable& table) {
  StagedFeature input{"features", FeatureUse::kInput};
  for (const ConversionPlan::Step& step : plan.steps) {
    if (!IsFeatureRole(step.role)) continue;
    const Field& field = plan.schema.fields[step.column];
    const auto width = static_cast<int64_t>(field.type.width);
    ++plan.input_columns;
    input.width += width;
    input.chosen |= bindings[step.column].chosen;
    if (plan.schema.has_header) input.columns.push_back({field.name, width});
  }
  if (plan.input_columns > 0) plan.input = table.Add(std::move(input));
}

// A label is one value, which is read as text, or else a flag for each class.
void PlanLabel(ConversionPlan& plan, std::span<const Binding> bindings, const TableRequest& request,
               StagedTable& table) {
  StagedFeature label{"label", FeatureUse::kLabel, /*text=*/true};
  std::vector<std::string> column_names;
  // With --label-separator, a cell such as "1|4" names classes, although it looks like a list.
  const bool separated = !plan.options.label_separator.empty() && plan.schema.written_as_text;
  for (const ConversionPlan::Step& step : plan.steps) {
    if (!IsLabelRole(step.role)) continue;
    const Field& field = plan.schema.fields[step.column];
    ++plan.label_columns;
    label.width += static_cast<int64_t>(field.type.width);
    label.text &= label.width == 1 || (step.list && separated);
    label.classes = field.classes;
    label.columns = {{field.name}};
    label.chosen = bindings[step.column].chosen || request.kind == TableKind::kLabels ||
                   plan.schema.declares_roles;
    label.decimal = field.decimal;
    if (!step.list && !field.name.empty()) column_names.push_back(field.name);
  }
  if (plan.label_columns == 0) return;
  if (!label.text && std::ssize(column_names) == label.width) label.classes = column_names;
  plan.label_is_text = label.text;
  plan.label = table.Add(std::move(label));
}

// A column that is a feature of its own.
void PlanKept(ConversionPlan::Step& step, const Binding& binding, const Schema& schema,
              StagedTable& table) {
  const std::string& own_name = schema.fields[step.column].name;
  const std::string name = own_name.empty() ? schema.Describe(step.column) : own_name;
  const ColumnKind kind =
      step.role == Role::kTime ? ColumnKind::kTime : binding.kind.value_or(ColumnKind::kText);
  const ValueKind written = schema.fields[step.column].type.kind;
  step.kind = kind;
  step.guessed_text = step.role == Role::kKept && schema.written_as_text && !binding.kind &&
                      (written == ValueKind::kText || written == ValueKind::kMissing);
  step.feature =
      table.Add({.name = name,
                 .use = step.role == Role::kTime ? FeatureUse::kTime : FeatureUse::kOther,
                 .text = kind != ColumnKind::kTime,
                 .columns = {{name, 1, kind}},
                 .chosen = binding.chosen,
                 .withheld = binding.withheld,
                 .kind_is_open = step.role == Role::kKept && !binding.kind});
}

}  // namespace

ConversionPlan PlanConversion(const Schema& schema, std::span<const Binding> bindings,
                              const TableRequest& request, const ImportOptions& options,
                              StagedTable& table) {
  ConversionPlan plan{schema, options, /*edges=*/request.kind == TableKind::kEdges};
  for (size_t column = 0; column < bindings.size(); ++column) {
    const Binding binding = bindings[column];
    const ColumnType& type = schema.fields[column].type;
    // A column that was ignored only for looking empty is checked to be so.
    if (binding.role == Role::kIgnored && (binding.chosen || !type.empty)) continue;
    plan.steps.push_back(
        {.column = column, .role = binding.role, .list = type.kind == ValueKind::kList});
  }
  PlanInput(plan, bindings, table);
  PlanLabel(plan, bindings, request, table);
  if (request.split || std::ranges::any_of(bindings, IsSplitRole, &Binding::role)) {
    plan.split = table.Add({"split", FeatureUse::kSplit});
  }
  if (request.split) plan.split_bits = 1 << *request.split;
  for (ConversionPlan::Step& step : plan.steps) {
    if (step.role == Role::kKept || (step.role == Role::kTime && !plan.edges)) {
      PlanKept(step, bindings[step.column], schema, table);
    }
  }
  return plan;
}

}  // namespace gannet::internal
