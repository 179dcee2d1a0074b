#pragma once

#include <Eigen/Core>
#include <span>

namespace gannet::internal {

// The FeatureInfo::scaling of rows that went through DivideByAbsoluteSum.
inline constexpr const char* kRowSumScaling = "row-sum";

// A row of zeros stays as it is, and so does a missing number.
inline void DivideByAbsoluteSum(std::span<double> numbers) {
  Eigen::Map<Eigen::ArrayXd> row(numbers.data(), std::ssize(numbers));
  if (const double sum = row.isNaN().select(0, row.abs()).sum(); sum != 0) row /= sum;
}

}  // namespace gannet::internal
