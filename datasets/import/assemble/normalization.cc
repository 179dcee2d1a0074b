#include "datasets/import/assemble/normalization.h"

#include <Eigen/Core>
#include <cmath>
#include <memory>

#include "base/fail.h"
#include "datasets/import/table/schema.h"
#include "datasets/row_scaling.h"

namespace gannet::internal {
namespace {

// Gives `change` each value as doubles, with its indices.
FeatureSource Changed(
    const FeatureSource& source,
    const std::function<void(std::span<double>, std::span<const int64_t>)>& change) {
  return {source.info, [read = source.read, change](uint64_t item, ValueVisitor visit) {
            read(item, [&](FeatureValue value) {
              thread_local std::vector<double> numbers;
              AsDoubles(value, numbers);
              change(numbers, value.indices);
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

// By the offsets and factors in its info. A dense feature's values must be whole rows.
FeatureSource ScaledByColumn(const FeatureSource& source) {
  return Changed(source,
                 [offsets = source.info.column_offsets, factors = source.info.column_factors](
                     std::span<double> row, std::span<const int64_t> indices) {
                   for (int64_t i = 0; i < std::ssize(row); ++i) {
                     const int64_t column = indices.empty() ? i : indices[i];
                     row[i] = (row[i] - offsets[column]) * factors[column];
                   }
                 });
}

// Sparse columns are not centred, which would fill them.
FeatureSource Standardized(FeatureSource source, uint64_t nodes) {
  const int64_t width = source.info.width;
  RequireInRange("with --normalize column, the number of features", width, 1, kMaxColumns);
  const bool dense = source.info.kind == FeatureKind::kDense;
  if (dense) source = Densified(source);
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(width);
  Eigen::ArrayXd spread = Eigen::ArrayXd::Zero(width);
  Eigen::ArrayXd gaps = Eigen::ArrayXd::Zero(width);
  double rows = 0;
  // Calls add(column, value) for each stored number that is not missing.
  const auto pass = [&](const auto& add) {
    rows = 0;
    gaps = 0;
    const FeatureSource counting =
        Changed(source, [&](std::span<double> row, std::span<const int64_t> indices) {
          ++rows;
          for (int64_t i = 0; i < std::ssize(row); ++i) {
            const int64_t column = indices.empty() ? i : indices[i];
            if (std::isnan(row[i])) {
              ++gaps[column];
            } else {
              add(column, row[i]);
            }
          }
        });
    for (uint64_t node = 0; node < nodes; ++node) counting.read(node, [](const FeatureValue&) {});
  };
  pass([&](int64_t column, double value) { mean[column] += value; });
  const Eigen::ArrayXd counts = (rows - gaps).max(1);
  mean /= counts;
  Eigen::ArrayXd zeros = counts;  // Those that a sparse feature does not store.
  pass([&](int64_t column, double value) {
    spread[column] += (value - mean[column]) * (value - mean[column]);
    --zeros[column];
  });
  spread = ((spread + zeros * mean.square()) / counts).sqrt();
  // A constant column's spread is only rounding.
  const Eigen::ArrayXf factors =
      (spread > 1e-12 * mean.abs() + 1e-30).select(spread.inverse(), 1).cast<float>();
  const Eigen::ArrayXf offsets = (mean * (dense ? 1 : 0) + 0.0).cast<float>();
  Require(offsets.allFinite(), "the features are too large to scale");
  source.info.scaling = "column";
  source.info.column_offsets.assign(offsets.begin(), offsets.end());
  source.info.column_factors.assign(factors.begin(), factors.end());
  return ScaledByColumn(source);
}

}  // namespace

FeatureSource Normalized(FeatureSource source, Normalize how, uint64_t nodes) {
  if (how == Normalize::kNone) return source;
  source.info.dtype = DType::kFloat32;
  if (how == Normalize::kColumn) return Standardized(std::move(source), nodes);
  source.info.scaling = kRowSumScaling;
  return Changed(source,
                 [](std::span<double> row, std::span<const int64_t>) { DivideByAbsoluteSum(row); });
}

FeatureSource ScaledAsStored(const FeatureSource& source) {
  const FeatureInfo& info = source.info;
  if (info.scaling == kRowSumScaling) return Normalized(source, Normalize::kRow, 0);
  if (info.scaling != "column") return source;
  return ScaledByColumn(info.kind == FeatureKind::kDense ? Densified(source) : source);
}

}  // namespace gannet::internal
