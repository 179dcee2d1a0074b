#include "datasets/import/assemble/features.h"

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/csv/tokenizer.h"
#include "graph_engine/dtype.h"

namespace gannet::internal {
namespace {

// Below this share of non-zeros a sparse row is both smaller and quicker to project.
constexpr double kSparseBelow = 0.1;
constexpr int64_t kNarrowestSparse = 16;

using Row = Eigen::Map<Eigen::ArrayXd>;

DType StoredType(const Staged& feature, uint32_t given) {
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

// Gives `change` each value as doubles, with its indices.
FeatureSource Changed(const FeatureSource& source,
                      const std::function<void(Row&, std::span<const int64_t>)>& change) {
  return {source.info, [read = source.read, change](uint64_t item, ValueVisitor visit) {
            read(item, [&](FeatureValue value) {
              thread_local std::vector<double> numbers;
              AsDoubles(value, numbers);
              Row row(numbers.data(), std::ssize(numbers));
              change(row, value.indices);
              value.dtype = DType::kFloat64;
              value.bytes = std::as_bytes(std::span(numbers));
              visit(value);
            });
          }};
}

// Every value as a whole row.
FeatureSource Densified(const FeatureSource& source) {
  const auto info = std::make_shared<FeatureInfo>(
      FeatureInfo{.dtype = DType::kFloat64, .width = source.info.width, .temporal = true});
  return {
      source.info, [read = source.read, info](uint64_t item, ValueVisitor visit) {
        read(item, [&](const FeatureValue& value) {
          Encoder encoder(*info);
          visit(
              {0, DType::kFloat64, encoder.Encode(value).values, {}, value.created, value.removed});
        });
      }};
}

// Sparse columns are not centred, which would fill them.
FeatureSource Standardized(FeatureSource source, uint64_t nodes) {
  const int64_t width = source.info.width;
  RequireInRange("with --normalize column, the number of features", width, 1, kMaxColumns);
  const bool dense = source.info.kind == FeatureKind::kDense;
  if (dense) source = Densified(source);
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(width);
  Eigen::ArrayXd spread = Eigen::ArrayXd::Zero(width);
  Eigen::ArrayXd absent;
  double rows = 0;
  const auto pass = [&](const auto& add) {
    rows = 0;
    const FeatureSource counting = Changed(source, [&](Row& row, std::span<const int64_t> indices) {
      ++rows;
      for (int64_t i = 0; i < row.size(); ++i) add(indices.empty() ? i : indices[i], row[i]);
    });
    for (uint64_t node = 0; node < nodes; ++node) counting.read(node, [](const FeatureValue&) {});
    rows = std::max(rows, 1.0);
  };
  pass([&](int64_t column, double value) { mean[column] += value; });
  mean /= rows;
  absent.setConstant(width, rows);
  pass([&](int64_t column, double value) {
    spread[column] += (value - mean[column]) * (value - mean[column]);
    --absent[column];
  });
  spread = ((spread + absent * mean.square()) / rows).sqrt();
  // A constant column's spread is only rounding.
  const Eigen::ArrayXf factors =
      (spread > 1e-12 * mean.abs() + 1e-30).select(spread.inverse(), 1).cast<float>();
  const Eigen::ArrayXf offsets = (mean * (dense ? 1 : 0) + 0.0).cast<float>();
  Require(offsets.allFinite(), "the features are too large to scale");
  source = Changed(source, [factors, offsets](Row& row, std::span<const int64_t> indices) {
    for (int64_t i = 0; i < row.size(); ++i) {
      const int64_t column = indices.empty() ? i : indices[i];
      row[i] = (row[i] - offsets[column]) * factors[column];
    }
  });
  source.info.scaling = "column";
  source.info.column_offsets.assign(offsets.begin(), offsets.end());
  source.info.column_factors.assign(factors.begin(), factors.end());
  return source;
}

}  // namespace

FeatureSource SourceOf(const StagedTable& table, const Staged& feature, uint64_t items,
                       const PackedValues& packed, Summary& summary) {
  const ValueStats stats =
      feature.number < std::ssize(table.stats) ? table.stats[feature.number] : ValueStats();
  FeatureSource source{
      {.name = feature.name, .kind = FeatureKind::kString, .temporal = stats.timed},
      [packed, number = feature.number](uint64_t item, ValueVisitor visit) {
        UnpackFeature(packed(item), number, visit);
      }};
  if (feature.text) return source;
  FeatureInfo& info = source.info;
  for (const int64_t extent : stats.extents) {
    Require(!__builtin_mul_overflow(info.width, extent, &info.width), "the coordinates of feature ",
            Quoted(feature.name), " span more than 2^63 columns");
  }
  info.width = std::max(info.width, feature.width);
  info.columns = feature.columns;
  info.dtype = StoredType(feature, stats.dtypes);
  const double cells =
      static_cast<double>(std::max(items, stats.values)) * static_cast<double>(info.width);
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

FeatureSource Normalized(FeatureSource source, Normalize how, uint64_t nodes) {
  if (how == Normalize::kNone) return source;
  source.info.dtype = DType::kFloat32;
  if (how == Normalize::kColumn) return Standardized(std::move(source), nodes);
  source.info.scaling = "row-sum";
  return Changed(source, [](Row& row, std::span<const int64_t>) {
    if (const double sum = row.abs().sum(); sum != 0) row /= sum;
  });
}

}  // namespace gannet::internal
