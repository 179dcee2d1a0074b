#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "encoders/stored_numbers.h"

namespace gannet::internal {

// How many inputs a number becomes. Few columns can afford more.
enum class NumberDetail : uint8_t {
  kOne,    // Its distance from the median or, if the column is skewed, its rank.
  kBoth,   // Both, and whether it is missing.
  kSteps,  // Also which of several levels it exceeds, so that a model can treat ranges apart.
};

// Turns one column of numbers into inputs of about unit size, whatever their unit, skew and
// outliers. A gap, which is NaN, gives the inputs of the median.
class NumberEncoder {
 public:
  static NumberEncoder Fit(std::vector<double> sample, NumberDetail detail);
  explicit NumberEncoder(StoredNumbers& stored);
  void Save(std::vector<double>& stored) const;

  int64_t width() const {
    return (has_distance_ ? 1 : 0) + (knots_.empty() ? 0 : 1) + steps_ + (marks_gaps_ ? 1 : 0);
  }

 private:
  friend class NumberRowEncoder;

  // Writes the inputs after the distance.
  void EncodeDetail(double value, float* inputs) const;
  NumberEncoder() = default;
  void PlaceKnots(const std::vector<double>& ascending);
  double ScoreOf(double value) const;

  double center_ = 0;
  double factor_ = 1;
  bool has_distance_ = false;
  bool marks_gaps_ = false;
  int64_t steps_ = 0;
  // The rank of a value, on the scale of a normal distribution, is interpolated between these.
  std::vector<double> knots_;
  std::vector<double> scores_;
};

// Encodes a number of each of several columns. Most columns of a wide table become only their
// distance, so the distances of a row are all taken first, in vector instructions.
class NumberRowEncoder {
 public:
  // It borrows them.
  explicit NumberRowEncoder(std::span<const NumberEncoder> columns);

  // T is float or double. The result is valid until the next call.
  template <class T>
  std::span<const float> Encode(const T* values);

 private:
  std::span<const NumberEncoder> columns_;
  std::vector<double> centers_;
  std::vector<double> factors_;
  std::vector<float> distances_;
  std::vector<size_t> others_;  // The columns that become anything but their distance.
  std::vector<float> inputs_;
};

}  // namespace gannet::internal
