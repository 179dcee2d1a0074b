// Columns that become inputs number by number: plain numbers, dates, ages and measures.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/quoted.h"
#include "datasets/row_scaling.h"
#include "encoders/column_encoder.h"
#include "encoders/columns.h"
#include "encoders/rescaler.h"

namespace gannet::internal {
namespace {

constexpr double kGap = std::numeric_limits<double>::quiet_NaN();
constexpr int64_t kCalendarInputs = 6;  // A sine and a cosine for the day, the week and the year.

// In the columns and the scaling of `fitted`.
Array<float> ReadDenseRows(const FeatureInfo& fitted, const Items& items) {
  FeatureInfo given = items.Counterpart(fitted);
  given.missing &= fitted.scaling == kRowSumScaling;  // Otherwise the rescaler leaves gaps alone.
  const Rescaler rescaler(items.scope == Scope::kNode ? "features" : "edge features", given,
                          fitted);
  Array<float> rows(items.size() * given.width);
  items.Read({given.name, rows});
  rescaler.Apply(rows);
  return rows;
}

Array<Time> ReadMoments(const FeatureInfo& fitted, const Items& items) {
  Array<Time> moments(items.size());
  items.Read({items.Counterpart(fitted).name, moments});
  return moments;
}

// The one number of each row, for a time or a measure.
std::vector<double> ReadSingles(const ColumnPlan& plan, const Items& items) {
  if (plan.encoding == Encoding::kMeasure) return items.measures.at(plan.feature.name);
  std::vector<double> values;
  for (const Time moment : ReadMoments(plan.feature, items)) {
    if (plan.encoding == Encoding::kAge) {
      values.push_back(std::asinh(items.AgeOf(moment, std::ssize(values))));
    } else {
      values.push_back(moment == kAlways ? kGap : static_cast<double>(moment));
    }
  }
  return values;
}

// Times are in the user's own unit. These could be seconds since 1970, from 1973 to 2286.
bool AreCalendarTimes(const Array<Time>& moments) {
  return std::ranges::any_of(
      moments, [](Time moment) { return moment > 100'000'000 && moment < 10'000'000'000; });
}

void EncodeCalendar(Time moment, int64_t row, const InputCells& cells) {
  constexpr Time kDay = 86400;
  constexpr Time kYear = 31'556'952;
  int64_t column = 0;
  for (const Time period : {kDay, 7 * kDay, kYear}) {
    const double angle =
        2 * std::numbers::pi * static_cast<double>(moment % period) / static_cast<double>(period);
    cells.Set(row, column++, std::sin(angle));
    cells.Set(row, column++, std::cos(angle));
  }
}

class NumberColumns : public ColumnEncoder {
 public:
  NumberColumns(ColumnPlan plan, std::vector<NumberEncoder> numbers, bool wide, bool calendar)
      : plan_(std::move(plan)), numbers_(std::move(numbers)), wide_(wide), calendar_(calendar) {
    Require(std::ssize(numbers_) == plan_.feature.width, "an encoder has ", numbers_.size(),
            " numbers for ", plan_.feature.width, " columns");
    for (const NumberEncoder& number : numbers_) inputs_ += number.width();
  }

  int64_t width() const override { return inputs_ + (calendar_ ? kCalendarInputs : 0); }
  bool IsWide() const override { return wide_; }

  std::string Describe() const override {
    const FeatureInfo& feature = plan_.feature;
    std::string name = Printable(feature.name);
    if (plan_.encoding == Encoding::kMeasure) return name;
    if (plan_.encoding != Encoding::kNumbers) {
      return Text(name, " (", kEncodingNames[plan_.encoding], ")");
    }
    return Text(name, " (", feature.width, feature.scaling == "structural" ? " structural" : "",
                feature.width == 1 ? " number)" : " numbers)");
  }

  std::vector<std::string> InputNames() const override {
    std::vector<std::string> columns = NamesOfNumbers(plan_.feature);
    if (plan_.encoding == Encoding::kMeasure && columns[0].starts_with(kDegreeMeasure)) {
      columns[0] = "number of edges";
    }
    columns.resize(numbers_.size(), std::string(columns[0]));
    std::vector<std::string> names;
    for (size_t i = 0; i < numbers_.size(); ++i)
      names.insert(names.end(), numbers_[i].width(), columns[i]);
    names.resize(width(), columns[0]);
    return names;
  }

  void Encode(const Items& items, const InputCells& cells) const override {
    if (plan_.encoding == Encoding::kNumbers) {
      EncodeRows(ReadDenseRows(plan_.feature, items), cells);
    } else {
      EncodeRows(ReadSingles(plan_, items), cells);
    }
    if (!calendar_) return;
    const Array<Time> moments = ReadMoments(plan_.feature, items);
    for (int64_t row = 0; row < items.size(); ++row) {
      if (moments[row] != kAlways) EncodeCalendar(moments[row], row, cells.From(inputs_));
    }
  }

  void Save(std::vector<double>& stored) const override {
    stored.insert(stored.end(), {wide_ ? 1.0 : 0.0, calendar_ ? 1.0 : 0.0});
    for (const NumberEncoder& number : numbers_) number.Save(stored);
  }

 private:
  template <class Values>
  void EncodeRows(const Values& values, const InputCells& cells) const {
    const int64_t columns = std::ssize(numbers_);
    NumberRowEncoder encoder(numbers_);
    for (int64_t row = 0; row < std::ssize(values) / columns; ++row) {
      cells.SetRow(row, encoder.Encode(&values[row * columns]));
    }
  }

  ColumnPlan plan_;
  std::vector<NumberEncoder> numbers_;
  int64_t inputs_ = 0;  // Of the numbers, before those of the calendar.
  bool wide_;
  bool calendar_;
};

std::vector<NumberEncoder> FitDenseRows(const FeatureInfo& feature, const Items& sample,
                                        NumberDetail detail) {
  constexpr int64_t kMostValues = int64_t{1} << 22;
  constexpr int64_t kFewestRows = 1024;
  const Items some = sample.Thinned(std::max(kFewestRows, kMostValues / feature.width));
  const Array<float> rows = ReadDenseRows(feature, some);
  std::vector<NumberEncoder> numbers;
  for (int64_t column = 0; column < feature.width; ++column) {
    std::vector<double> values(some.size());
    for (int64_t row = 0; row < some.size(); ++row)
      values[row] = rows[row * feature.width + column];
    numbers.push_back(NumberEncoder::Fit(std::move(values), detail));
  }
  return numbers;
}

}  // namespace

EncoderPointer FitNumbers(const ColumnPlan& plan, const Items& sample, NumberDetail detail) {
  const bool wide = detail == NumberDetail::kOne;
  if (plan.encoding == Encoding::kNumbers) {
    return std::make_unique<NumberColumns>(plan, FitDenseRows(plan.feature, sample, detail), wide,
                                           /*calendar=*/false);
  }
  bool calendar = false;
  if (plan.encoding != Encoding::kMeasure) {
    const Array<Time> moments = ReadMoments(plan.feature, sample);
    calendar = AreCalendarTimes(moments) &&
               std::ranges::count(moments, moments.front()) < std::ssize(moments);
  }
  return std::make_unique<NumberColumns>(
      plan, std::vector{NumberEncoder::Fit(ReadSingles(plan, sample), detail)}, wide, calendar);
}

EncoderPointer LoadNumbers(const ColumnPlan& plan, StoredNumbers& stored) {
  const bool wide = stored.Next() != 0;
  const bool calendar = stored.Next() != 0;
  std::vector<NumberEncoder> numbers;
  while (std::ssize(numbers) < plan.feature.width) numbers.emplace_back(stored);
  return std::make_unique<NumberColumns>(plan, std::move(numbers), wide, calendar);
}

}  // namespace gannet::internal
