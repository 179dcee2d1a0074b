#include "encoders/rescaler.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "base/fail.h"
#include "client/missing_numbers.h"
#include "datasets/row_scaling.h"
#include "encoders/column_match.h"

namespace gannet::internal {
namespace {

// stored = (source - offset) * factor
std::pair<double, double> OffsetAndFactor(const FeatureInfo& feature, int64_t column) {
  if (feature.scaling != "column") return {0, 1};
  return {feature.column_offsets.at(column), feature.column_factors.at(column)};
}

bool IsAffine(const FeatureInfo& feature) {
  return feature.scaling.empty() || feature.scaling == "column";
}

std::string Describe(const char* what, const FeatureInfo& feature) {
  return Text(feature.width, " ", what,
              " (scaling: ", feature.scaling.empty() ? "none" : feature.scaling, ")");
}

}  // namespace

Rescaler::Rescaler(const char* what, const FeatureInfo& given, const FeatureInfo& wanted)
    : given_width_(given.width),
      width_(wanted.width),
      sources_(MatchColumns(what, given, wanted)),
      missing_(given.missing) {
  const bool same_width = !sources_.empty() || given.width == wanted.width;
  const bool convertible = IsAffine(given) ? IsAffine(wanted) || wanted.scaling == kRowSumScaling
                                           : given.scaling == wanted.scaling;
  if (given.kind == FeatureKind::kString || !same_width || !convertible) {
    Fail(ErrorCode::kFailedPrecondition, "the model was trained on ", Describe(what, wanted),
         ", and this graph has ", Describe(what, given));
  }
  if (sources_.empty() && given.scaling == wanted.scaling &&
      given.column_offsets == wanted.column_offsets &&
      given.column_factors == wanted.column_factors) {
    return;
  }
  if (!sources_.empty()) places_.assign(given.width, -1);
  for (int64_t column = 0; column < std::ssize(sources_); ++column)
    places_[sources_[column]] = column;

  normalize_ = wanted.scaling == kRowSumScaling;
  if (given.scaling != "column" && wanted.scaling != "column") return;
  for (int64_t column = 0; column < width_; ++column) {
    const auto [given_offset, given_factor] =
        OffsetAndFactor(given, sources_.empty() ? column : sources_[column]);
    const auto [offset, factor] = OffsetAndFactor(wanted, column);
    factors_.push_back(given_factor == 0 ? 0 : factor / given_factor);
    shifts_.push_back((given_offset - offset) * factor);
  }
}

Array<float> Rescaler::Reordered(const Array<float>& rows) const {
  Array<float> result;
  result.reserve(rows.size() / given_width_ * width_);
  for (size_t first = 0; first < rows.size(); first += given_width_) {
    for (const int64_t source : sources_) result.push_back(rows[first + source]);
  }
  return result;
}

SparseRows Rescaler::Reordered(const SparseRows& rows) const {
  const std::span<const float> values = rows.Values<float>();
  SparseRows result{.offsets = Array<int64_t>(1, 0)};
  std::vector<std::pair<int64_t, float>> entries;
  for (size_t row = 0; row + 1 < rows.offsets.size(); ++row) {
    entries.clear();
    for (int64_t i = rows.offsets[row]; i < rows.offsets[row + 1]; ++i) {
      if (const int64_t place = places_[rows.indices[i]]; place >= 0)
        entries.emplace_back(place, values[i]);
    }
    std::ranges::sort(entries);
    for (const auto& [place, value] : entries) {
      result.indices.push_back(place);
      std::ranges::copy(std::as_bytes(std::span(&value, 1)), std::back_inserter(result.bytes));
    }
    result.offsets.push_back(std::ssize(result.indices));
  }
  return result;
}

bool Rescaler::KeepsZeros() const { return std::ranges::count(shifts_, 0) == std::ssize(shifts_); }

template <class ColumnOf>
void Rescaler::ApplyToRow(std::span<float> row, const ColumnOf& column_of) const {
  for (size_t i = 0; !factors_.empty() && i < row.size(); ++i) {
    row[i] = static_cast<float>(row[i] * factors_[column_of(i)] + shifts_[column_of(i)]);
  }
  if (missing_) FillMissing(row, 0);
  if (!normalize_) return;
  std::vector<double> numbers(row.begin(), row.end());
  DivideByAbsoluteSum(numbers);
  std::ranges::transform(numbers, row.begin(),
                         [](double number) { return static_cast<float>(number); });
}

void Rescaler::Apply(Array<float>& rows) const {
  if (!sources_.empty()) rows = Reordered(rows);
  if (!ChangesValues()) return;
  for (size_t first = 0; first < rows.size(); first += width_) {
    ApplyToRow(std::span(rows).subspan(first, width_), [](size_t i) { return i; });
  }
}

void Rescaler::Apply(SparseRows& rows) const {
  if (!sources_.empty()) rows = Reordered(rows);
  if (!ChangesValues()) return;
  auto* values = reinterpret_cast<float*>(rows.bytes.data());
  for (size_t row = 0; row + 1 < rows.offsets.size(); ++row) {
    const int64_t first = rows.offsets[row];
    ApplyToRow({values + first, values + rows.offsets[row + 1]},
               [&](size_t i) { return rows.indices[first + i]; });
  }
}

}  // namespace gannet::internal
