// Numbers that are mostly 0, such as counts of words. Zeros stay zeros, and each other value is
// measured against those of its column on a logarithmic scale.

#include <algorithm>
#include <cmath>

#include "base/quoted.h"
#include "base/random.h"
#include "encoders/column_encoder.h"
#include "encoders/columns.h"
#include "encoders/rescaler.h"
#include "encoders/vocabulary.h"

namespace gannet::internal {
namespace {

constexpr int64_t kMostSparseColumns = int64_t{1} << 17;

// Calls visit(row, the column's token, value) for the values that are neither 0 nor missing, row by
// row, in the columns and the scaling of `fitted`.
template <class Visit>
void ForEachSparseValue(const FeatureInfo& fitted, const Items& items, const Visit& visit) {
  const FeatureInfo& given = items.Counterpart(fitted);
  const Rescaler rescaler("features", given, fitted);
  const auto take = [&](int64_t row, int64_t column, float value) {
    if (value != 0 && std::isfinite(value)) visit(row, TokenOfHash(Mix(column)), value);
  };
  if (!rescaler.KeepsZeros()) {
    Array<float> rows(items.size() * given.width);
    items.Read({given.name, rows});
    rescaler.Apply(rows);
    for (int64_t i = 0; i < std::ssize(rows); ++i)
      take(i / fitted.width, i % fitted.width, rows[i]);
    return;
  }
  SparseRows rows;
  items.Read({given.name, &rows});
  rescaler.Apply(rows);
  const std::span<const float> values = rows.Values<float>();
  for (int64_t row = 0; row < items.size(); ++row) {
    for (int64_t i = rows.offsets[row]; i < rows.offsets[row + 1]; ++i) {
      take(row, rows.indices[i], values[i]);
    }
  }
}

// The vocabulary's weights are the columns' typical sizes.
class SparseColumns : public ColumnEncoder {
 public:
  SparseColumns(FeatureInfo feature, Vocabulary columns)
      : feature_(std::move(feature)), columns_(std::move(columns)) {}

  int64_t width() const override { return columns_.size(); }
  bool IsWide() const override { return width() > kMostNarrow; }
  std::string Describe() const override {
    return Text(Printable(feature_.name), " (", width(), " sparse numbers)");
  }

  std::vector<std::string> InputNames() const override {
    const std::vector<std::string> columns = NamesOfNumbers(feature_);
    std::vector<std::string> names(width(), columns[0]);
    for (size_t column = 0; column < columns.size(); ++column) {
      if (const auto input = columns_.Find(TokenOfHash(Mix(column))))
        names[*input] = columns[column];
    }
    return names;
  }

  void Encode(const Items& items, const InputCells& cells) const override {
    std::vector<std::pair<int64_t, double>> entries;
    int64_t current = 0;
    const auto finish_row = [&] {
      std::ranges::sort(entries);
      for (const auto& [column, value] : entries) cells.Set(current, column, value);
      entries.clear();
    };
    ForEachSparseValue(feature_, items, [&](int64_t row, Token token, double value) {
      if (row != current) finish_row();
      current = row;
      const std::optional<int64_t> column = columns_.Find(token);
      if (!column) return;
      const double size = std::log2(1 + std::abs(value) / columns_.weights[*column]);
      entries.emplace_back(*column, std::copysign(size, value));
    });
    finish_row();
  }

  void Save(std::vector<double>& stored) const override { columns_.Save(stored); }

 private:
  FeatureInfo feature_;
  Vocabulary columns_;
};

}  // namespace

EncoderPointer FitSparseNumbers(const ColumnPlan& plan, const Items& sample) {
  TokenCounts counts;
  absl::flat_hash_map<Token, double> logarithms;
  ForEachSparseValue(plan.feature, sample, [&](int64_t /*row*/, Token token, double value) {
    ++counts[token];
    logarithms[token] += std::log(std::abs(value));
  });
  Vocabulary columns(counts, /*least_count=*/1, kMostSparseColumns);
  for (int64_t place = 0; place < columns.size(); ++place) {
    const Token token = columns.token(place);
    columns.weights[place] = std::exp(logarithms[token] / static_cast<double>(counts[token]));
  }
  return std::make_unique<SparseColumns>(plan.feature, std::move(columns));
}

EncoderPointer LoadSparseNumbers(const ColumnPlan& plan, StoredNumbers& stored) {
  return std::make_unique<SparseColumns>(plan.feature, Vocabulary(stored));
}

}  // namespace gannet::internal
