#include "cli/gannet/query_features.h"

#include <algorithm>
#include <set>
#include <utility>

#include "cli/gannet/query_json.h"
#include "encoders/columns.h"
#include "graph_engine/query/feature_writer.h"
#include "graph_engine/query/type_names.h"

namespace gannet::cli {
namespace {

Json StringValue(const FeatureSlice& slice, const std::string& text) {
  if (slice.Holds(ColumnKind::kSet)) return internal::MembersOf(text);
  const bool may_be_missing = slice.Holds(ColumnKind::kCategory) || slice.Holds(ColumnKind::kText);
  return may_be_missing && text.empty() ? Json() : Json(text);
}

}  // namespace

FeaturePrinter::FeaturePrinter(const GraphInfo& info, internal::Scope scope, Array<TypeId> types,
                               Reader read, bool sparse)
    : info_(info),
      scope_(scope),
      types_(std::move(types)),
      read_(std::move(read)),
      sparse_(sparse) {}

template <class T>
FeaturePrinter::Entries FeaturePrinter::ReadNumbers(const FeatureInfo& feature) const {
  SparseRows rows{.dtype = DTypeOf<T>()};
  read_({feature.name, &rows});
  return {rows.offsets, rows.indices, JsonList(rows.Values<T>())};
}

const FeaturePrinter::Entries& FeaturePrinter::EntriesOf(const FeatureInfo& feature) {
  const auto [place, fresh] = entries_.try_emplace(feature.name);
  Entries& entries = place->second;
  if (!fresh) return entries;
  if (feature.kind == FeatureKind::kString) {
    std::vector<std::string> strings;
    read_({feature.name, &strings});
    entries.values = strings;
  } else if (feature.dtype < DType::kUInt64) {
    entries = ReadNumbers<int64_t>(feature);
  } else if (feature.dtype == DType::kUInt64) {
    entries = ReadNumbers<uint64_t>(feature);
  } else if (feature.dtype == DType::kFloat64) {
    entries = ReadNumbers<double>(feature);
  } else {
    entries = ReadNumbers<float>(feature);
  }
  return entries;
}

Json FeaturePrinter::ValueAt(const FeatureSlice& slice, size_t row, bool sparse) {
  const FeatureInfo& feature = *slice.feature;
  const Entries& entries = EntriesOf(feature);
  if (feature.kind == FeatureKind::kString) {
    return StringValue(slice, entries.values[row].get<std::string>());
  }
  Json::array_t numbers;
  if (!sparse) {
    // Refuses rows that are too wide to print.
    internal::DenseElements(std::ssize(types_), {.name = feature.name, .width = slice.width});
    numbers.assign(slice.width, feature.dtype >= DType::kFloat16 ? Json(0.0) : Json(0));
  }
  const auto begin = entries.indices.begin();
  const auto end = begin + entries.offsets[row + 1];
  for (auto index = std::lower_bound(begin + entries.offsets[row], end, slice.first);
       index != end && *index < slice.first + slice.width; ++index) {
    Json value = entries.values[index - begin];
    if (slice.Holds(ColumnKind::kTime) && value == kAlways) value = nullptr;
    if (sparse) {
      numbers.push_back(Json::array({*index - slice.first, value}));
    } else {
      numbers[*index - slice.first] = value;
    }
  }
  return numbers;
}

// A class, or a list where there may be several. Null for no label.
Json FeaturePrinter::ClassesAt(const FeatureInfo& label, size_t row) {
  const auto numbers =
      ValueAt({&label, 0, label.width}, row, /*sparse=*/false).get<std::vector<int64_t>>();
  if (label.width == 1 || numbers[0] < 0) return NameOrNull(label.classes, numbers[0]);
  Json names = Json::array();
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] > 0) names.push_back(label.classes[i]);
  }
  return names;
}

// As a table would show it: a class by its name, and a single number without brackets.
Json FeaturePrinter::CellAt(const FeatureSlice& slice, size_t row) {
  const FeatureInfo& feature = *slice.feature;
  if (!feature.classes.empty() && slice.width == feature.width) return ClassesAt(feature, row);
  if (feature.kind != FeatureKind::kString && slice.width == 1) {
    return ValueAt(slice, row, /*sparse=*/false)[0];
  }
  return ValueAt(slice, row, sparse_);
}

void FeaturePrinter::AddColumns(const FeatureChoice& choice,
                                std::map<std::string, Json>& keys) const {
  bool wide = false;
  const auto describe = [&](const FeatureSlice& slice, Json& names, Json& widths) {
    for (const ColumnInfo& column : slice.columns) {
      names.push_back(column.name);
      widths.push_back(column.width);
      if (column.width > 1) wide = true;
    }
  };
  Json names;
  Json widths;
  if (choice.by_type) {
    const std::vector<std::string>& type_names = internal::TypeNamesOf(info_, scope_);
    for (const TypeId type : std::set<TypeId>(types_.begin(), types_.end())) {
      const FeatureSlice* slice = choice.For(type);
      if (slice == nullptr || slice->columns.empty()) continue;
      const bool named = type < std::ssize(type_names);
      const std::string key = named ? type_names[type] : std::to_string(type);
      describe(*slice, names[key], widths[key]);
    }
  } else {
    describe(choice.slices[0], names, widths);
  }
  if (!names.is_null()) keys["columns"] = names;
  if (wide) keys["column_widths"] = widths;
}

std::map<std::string, Json> FeaturePrinter::Print(const std::string& word) {
  const FeatureChoice choice = ChooseFeature(info_, scope_, word);
  const bool label = std::ranges::all_of(
      choice.slices, [](const FeatureSlice& slice) { return !slice.feature->classes.empty(); });
  Json values = Json::array();
  Json classes = Json::array();
  for (size_t row = 0; row < types_.size(); ++row) {
    const FeatureSlice* slice = choice.For(types_[row]);
    values.push_back(slice != nullptr ? ValueAt(*slice, row, sparse_) : Json());
    if (label) classes.push_back(slice != nullptr ? ClassesAt(*slice->feature, row) : Json());
  }
  std::map<std::string, Json> keys;
  keys["features"] = std::move(values);
  if (label) keys["class_names"] = std::move(classes);
  AddColumns(choice, keys);
  return keys;
}

std::vector<std::string> FeaturePrinter::ColumnsBeside(const std::string& word) const {
  const FeatureChoice choice = ChooseFeature(info_, scope_, word);
  std::vector<std::string> names;
  std::set<std::string> seen;  // Several types may have a column of one name.
  for (const FeatureInfo& feature : FeaturesOf(info_, scope_)) {
    const auto has_it = [&](TypeId type) { return internal::IsForType(feature, type); };
    const bool printed = std::ranges::count(choice.slices, &feature, &FeatureSlice::feature) > 0;
    if (printed || std::ranges::none_of(types_, has_it)) continue;
    for (const ColumnInfo& column : feature.columns) {
      if (seen.insert(column.name).second) names.push_back(column.name);
    }
  }
  return names;
}

Json FeaturePrinter::EveryColumn() {
  Json rows = Json::array_t(types_.size(), Json::object());
  for (const FeatureInfo& feature : FeaturesOf(info_, scope_)) {
    for (const FeatureSlice& slice : SlicesOfColumns(feature)) {
      for (size_t row = 0; row < types_.size(); ++row) {
        if (!slice.IsFor(types_[row])) continue;
        std::string name = slice.columns.empty() ? feature.name : slice.columns[0].name;
        // Two tables, or two columns of one, may use the same name.
        if (rows[row].contains(name)) name = internal::Text(feature.name, "[", slice.first, "]");
        rows[row][name] = CellAt(slice, row);
      }
    }
  }
  return rows;
}

}  // namespace gannet::cli
