#include "datasets/import/assemble/features.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/assemble/text_kinds.h"
#include "datasets/import/table/schema.h"
#include "datasets/spellings.h"
#include "graph_engine/dtype.h"
#include "graph_engine/schema.h"

namespace gannet::internal {
namespace {

// Below this share of non-zeros a sparse row is both smaller and quicker to project.
constexpr double kSparseBelow = 0.1;
constexpr int64_t kNarrowestSparse = 16;

DType StoredType(const StagedFeature& feature, uint32_t given) {
  const auto only = static_cast<DType>(std::countr_zero(given));
  if (!std::has_single_bit(given)) return feature.exact ? DType::kFloat64 : DType::kFloat32;
  return feature.exact || only == DType::kFloat16 ? only : DType::kFloat32;
}

// Several coordinates become one, as in a C array of that shape.
FeatureValue Flattened(FeatureValue value, const std::vector<int64_t>& shape) {
  thread_local std::vector<int64_t> flat;
  flat.assign(value.indices.size() / shape.size(), 0);
  for (size_t i = 0; i < value.indices.size(); ++i) {
    int64_t& index = flat[i / shape.size()];
    index = index * shape[i % shape.size()] + value.indices[i];
  }
  value.indices = flat;
  return value;
}

FeatureSource WithComposedAccents(const FeatureSource& categories) {
  return {categories.info, [read = categories.read](uint64_t item, ValueVisitor visit) {
            read(item, [&](const FeatureValue& value) {
              if (std::ranges::all_of(TextIn(value), absl::ascii_isascii)) return visit(value);
              visit(FeatureValue::String(value.feature, ComposedName(TextIn(value))));
            });
          }};
}

}  // namespace

FeatureSource SourceOf(const StagedItems& items, const StagedFeature& feature, Summary& summary) {
  const ValueStats stats = items.table.StatsOf(feature);
  FeatureSource source{{.name = items.prefix + feature.name,
                        .kind = FeatureKind::kString,
                        .temporal = stats.timed,
                        .columns = feature.columns,
                        .withheld = feature.withheld,
                        .types = items.types},
                       items.Reader(feature)};
  FeatureInfo& info = source.info;
  if (feature.kind_is_open) SettleKindOfText(items, feature, info);
  if (feature.text) {
    const ColumnKind kind = info.columns.empty() ? ColumnKind::kText : info.columns[0].kind;
    return kind == ColumnKind::kCategory || kind == ColumnKind::kSet ? WithComposedAccents(source)
                                                                     : source;
  }
  if (HoldsTimes(info)) {
    info.kind = FeatureKind::kDense;
    info.dtype = DType::kInt64;
    return source;
  }
  info.missing = stats.missing;
  for (const int64_t extent : stats.extents) {
    Require(!__builtin_mul_overflow(info.width, extent, &info.width), "the coordinates of feature ",
            Quoted(feature.name), " span more than 2^63 columns");
  }
  info.width = std::max(info.width, feature.width);
  info.dtype = StoredType(feature, stats.dtypes);
  const double cells =
      static_cast<double>(std::max(items.count, stats.values)) * static_cast<double>(info.width);
  const bool sparse =
      info.width >= kNarrowestSparse && static_cast<double>(stats.nonzeros) < kSparseBelow * cells;
  Require(sparse || std::cmp_less_equal(info.width, kMaxColumns), "feature ", Quoted(feature.name),
          " has ", info.width, " dense columns, and the limit is ", kMaxColumns);
  info.kind = sparse ? FeatureKind::kSparse : FeatureKind::kDense;
  if (stats.extents.size() > 1) {
    summary.Note("the coordinates of feature ", Quoted(feature.name),
                 " are flattened, in the shape ", Join(stats.extents, " x "));
    source.read = [read = source.read, shape = stats.extents](uint64_t item, ValueVisitor visit) {
      read(item, [&](const FeatureValue& value) { visit(Flattened(value, shape)); });
    };
  }
  return source;
}

}  // namespace gannet::internal
