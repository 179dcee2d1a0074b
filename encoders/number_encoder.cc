#include "encoders/number_encoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gannet::internal {
namespace {

// A logistic curve of this slope is within 0.01 of the normal distribution's.
constexpr double kLogisticSlope = 1.7;
constexpr double kFarthestScore = 4;
constexpr int kKnots = 33;
constexpr double kFarthestDistance = 5;
constexpr int64_t kSteps = 8;
constexpr double kStepsReach = 2;  // The steps divide the scores from minus this to this.

double Quantile(const std::vector<double>& ascending, double share) {
  return ascending[std::llround(share * static_cast<double>(ascending.size() - 1))];
}

// A standard deviation that outliers do not move. For a rare flag it is the flag's height.
double SpreadOf(const std::vector<double>& ascending) {
  constexpr double kDeviationsBetweenDeciles = 2.56;
  const double deciles = Quantile(ascending, 0.9) - Quantile(ascending, 0.1);
  return deciles > 0 ? deciles / kDeviationsBetweenDeciles : ascending.back() - ascending.front();
}

}  // namespace

NumberEncoder NumberEncoder::Fit(std::vector<double> sample, NumberDetail detail) {
  NumberEncoder encoder;
  const size_t gaps = std::erase_if(sample, [](double value) { return !std::isfinite(value); });
  encoder.marks_gaps_ = gaps > 0 && !sample.empty() && detail != NumberDetail::kOne;
  std::ranges::sort(sample);
  if (sample.empty() || sample.front() == sample.back()) return encoder;

  const double low = sample.front();
  const double high = sample.back();
  const bool two_values = *std::ranges::upper_bound(sample, low) == high;
  if (two_values) {
    const bool centred = detail != NumberDetail::kOne;  // Many flags stay 0 and 1, like words.
    encoder.has_distance_ = true;
    encoder.center_ = centred ? (low + high) / 2 : low;
    encoder.factor_ = (centred ? 2 : 1) / (high - low);
    return encoder;
  }

  encoder.center_ = Quantile(sample, 0.5);
  encoder.factor_ = 1 / SpreadOf(sample);
  const double reach = std::max(Quantile(sample, 0.995) - encoder.center_,
                                encoder.center_ - Quantile(sample, 0.005));
  const bool skewed =
      reach * encoder.factor_ > kFarthestDistance || Quantile(sample, 0.1) == Quantile(sample, 0.9);
  encoder.has_distance_ = detail != NumberDetail::kOne || !skewed;
  if (detail != NumberDetail::kOne || skewed) encoder.PlaceKnots(sample);
  if (detail == NumberDetail::kSteps) encoder.steps_ = kSteps;
  return encoder;
}

// Evenly in the score, so that the tails keep their detail. Equal values share their middle rank.
void NumberEncoder::PlaceKnots(const std::vector<double>& ascending) {
  for (int knot = 0; knot < kKnots; ++knot) {
    const double aim = kFarthestScore * (2.0 * knot / (kKnots - 1) - 1);
    const double value = Quantile(ascending, 1 / (1 + std::exp(-kLogisticSlope * aim)));
    if (!knots_.empty() && value == knots_.back()) continue;
    const auto equal = std::ranges::equal_range(ascending, value);
    const double below = static_cast<double>(equal.begin() - ascending.begin()) +
                         static_cast<double>(equal.size()) / 2;
    const double above = static_cast<double>(ascending.size()) - below;
    knots_.push_back(value);
    scores_.push_back(
        std::clamp(std::log(below / above) / kLogisticSlope, -kFarthestScore, kFarthestScore));
  }
}

NumberEncoder::NumberEncoder(StoredNumbers& stored)
    : center_(stored.Next()),
      factor_(stored.Next()),
      has_distance_(stored.Next() != 0),
      marks_gaps_(stored.Next() != 0),
      steps_(stored.NextWhole()) {
  for (int64_t left = stored.NextWhole(); left > 0; --left) {
    knots_.push_back(stored.Next());
    scores_.push_back(stored.Next());
  }
  RequireInRange("a number's steps", steps_, 0, knots_.empty() ? 0 : kSteps);
}

void NumberEncoder::Save(std::vector<double>& stored) const {
  stored.insert(stored.end(), {center_, factor_, has_distance_ ? 1.0 : 0.0, marks_gaps_ ? 1.0 : 0.0,
                               static_cast<double>(steps_), static_cast<double>(knots_.size())});
  for (size_t i = 0; i < knots_.size(); ++i) stored.insert(stored.end(), {knots_[i], scores_[i]});
}

double NumberEncoder::ScoreOf(double value) const {
  const size_t next = std::ranges::upper_bound(knots_, value) - knots_.begin();
  if (next == 0) return scores_.front();
  if (next == knots_.size()) return scores_.back();
  const double share = (value - knots_[next - 1]) / (knots_[next] - knots_[next - 1]);
  return scores_[next - 1] + share * (scores_[next] - scores_[next - 1]);
}

void NumberEncoder::EncodeDetail(double value, float* inputs) const {
  const bool gap = std::isnan(value);
  if (!knots_.empty()) {
    const double score = ScoreOf(gap ? center_ : value);
    *inputs++ = static_cast<float>(score);
    const double level = (score + kStepsReach) / (2 * kStepsReach) * static_cast<double>(steps_);
    for (int64_t step = 0; step < steps_; ++step) {
      *inputs++ = static_cast<float>(std::clamp(level - static_cast<double>(step), 0.0, 1.0) - 0.5);
    }
  }
  if (marks_gaps_) *inputs = gap ? 1 : 0;
}

NumberRowEncoder::NumberRowEncoder(std::span<const NumberEncoder> columns)
    : columns_(columns), distances_(columns.size()) {
  for (const NumberEncoder& column : columns) {
    if (!column.has_distance_ || column.width() != 1) others_.push_back(centers_.size());
    centers_.push_back(column.center_);
    factors_.push_back(column.factor_);
    inputs_.resize(inputs_.size() + column.width());
  }
}

template <class T>
std::span<const float> NumberRowEncoder::Encode(const T* values) {
  constexpr auto kFarthest = static_cast<float>(kFarthestDistance);
  for (size_t i = 0; i < distances_.size(); ++i) {
    const auto distance = static_cast<float>((values[i] - centers_[i]) * factors_[i]);
    const float bounded = std::min(std::max(distance, -kFarthest), kFarthest);
    distances_[i] = std::isnan(distance) ? 0 : bounded;
  }
  float* next = inputs_.data();
  const float* uncopied = distances_.data();
  for (const size_t i : others_) {
    const size_t distances = columns_[i].has_distance_ ? 1 : 0;
    next = std::copy(uncopied, std::as_const(distances_).data() + i + distances, next);
    uncopied = distances_.data() + i + 1;
    columns_[i].EncodeDetail(values[i], next);
    next += columns_[i].width() - distances;
  }
  std::copy(uncopied, std::as_const(distances_).data() + distances_.size(), next);
  return inputs_;
}

template std::span<const float> NumberRowEncoder::Encode(const float* values);
template std::span<const float> NumberRowEncoder::Encode(const double* values);

}  // namespace gannet::internal
