#include "datasets/label_rules.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

// So few whole numbers are classes, whatever their values.
constexpr size_t kFewClasses = 20;

template <class... Parts>
[[noreturn]] void RefuseLabel(const LabelRules& rules, const std::string& label,
                              const Parts&... parts) {
  Fail(ErrorCode::kInvalidArgument, rules.where ? rules.where(label) : "", "the label ",
       Quoted(label), " ", parts...);
}

bool MeansNoLabel(const std::string& label, const LabelRules& rules, bool among_numbers) {
  if (label.empty()) return true;
  if (rules.missing) return std::ranges::count(*rules.missing, label) > 0;
  return IsMissing(label) || (among_numbers && IsMissingNumber(label));
}

// The decimal mark that the labels show, if they agree.
Decimal MarkOfLabels(const WordCounts& labels) {
  std::set<Decimal> marks;
  for (const auto& [label, count] : labels) marks.insert(MarkOf(WithoutUnit(label)));
  marks.erase(Decimal::kDetect);
  return marks.size() == 1 ? *marks.begin() : Decimal::kDetect;
}

class LabelReader {
 public:
  LabelReader(WordCounts labels, const LabelRules& rules)
      : labels_(std::move(labels)), too_many_(labels_.size() > kMaxClasses) {
    reading_.rules = rules;
    if (rules.decimal == Decimal::kDetect) reading_.rules.decimal = MarkOfLabels(labels_);
  }

  LabelReading Read() && {
    const bool among_numbers = std::ranges::all_of(labels_, [&](const auto& entry) {
      return MeansNoLabel(entry.first, {}, /*among_numbers=*/true) || Value(entry.first);
    });
    Drop([&](const std::string& label) { return MeansNoLabel(label, rules(), among_numbers); });
    RefuseUnknowns();
    reading_.numbers = AreNumbers();
    if (reading_.numbers) return std::move(reading_);

    if (too_many_) {
      RefuseLabel(rules(), labels_.rbegin()->first, "is one of more than ", kMaxClasses,
                  " classes, which is the limit; check --label-column and --label-kind");
    }
    DropPlaceholders();
    NumberClasses();
    return std::move(reading_);
  }

 private:
  const LabelRules& rules() const { return reading_.rules; }

  std::optional<double> Value(const std::string& label) const {
    const std::optional<double> value = ParseQuantity(label, rules().decimal);
    return value && std::isfinite(*value) ? value : std::nullopt;
  }

  template <class Predicate>
  void Drop(const Predicate& means_none) {
    std::erase_if(labels_, [&](const auto& entry) {
      if (!means_none(entry.first)) return false;
      if (!rules().missing && !entry.first.empty()) reading_.assumed_missing.push_back(entry.first);
      return true;
    });
  }

  void RefuseUnknowns() const {
    static const std::set<std::string> kWords{"unknown", "unlabeled", "unlabelled",   "missing",
                                              "tbd",     "undefined", "unclassified", "-"};
    if (rules().missing) return;
    for (const auto& [label, count] : labels_) {
      if (!kWords.contains(FoldedName(label))) continue;
      RefuseLabel(rules(), label, "could be a class, or mean that there is none; pass ",
                  "--missing-labels ", Printable(label),
                  " if there is none, or --missing-labels '' if it is a class");
    }
  }

  bool AreNumbers() const {
    if (rules().kind != LabelKind::kDetect) return rules().kind == LabelKind::kNumber;
    std::map<double, uint64_t> values;
    std::vector<std::string> words;
    for (const auto& [label, count] : labels_) {
      if (const std::optional<double> value = Value(label)) {
        values[*value] += count;
      } else {
        words.push_back(label);
      }
    }
    if (words.empty()) return !values.empty() && AreQuantities(values);
    const auto is_number = [](const std::string& word) {
      return ParseQuantity(word, Decimal::kPoint).has_value();
    };
    if (labels_.size() > kFewClasses && std::ranges::all_of(words, is_number)) {
      reading_.NumberOf(words[0]);  // Throws, and says what is wrong with it.
    }
    if (values.size() > std::max(kFewClasses, 4 * words.size())) {
      RefuseLabel(rules(), words[0], "is no number, as nearly all others are; give it to ",
                  "--missing-labels if it means none, or pass --label-kind class");
    }
    return false;
  }

  // Whole numbers are classes if they are few, or count from 0 or 1 as codes do. They are
  // quantities if they are spread so thinly that few nodes share one.
  bool AreQuantities(const std::map<double, uint64_t>& values) const {
    double rows = 0;
    double codes = 0;
    double lowest = std::numeric_limits<double>::infinity();
    for (const auto& [value, count] : values) {
      if (value != std::trunc(value)) return true;
      if (IsPlaceholder(value)) continue;
      rows += static_cast<double>(count);
      ++codes;
      lowest = std::min(lowest, value);
    }
    if (codes <= kFewClasses) return false;
    const double span = values.rbegin()->first - lowest + 1;
    const double rows_each = rows / codes;
    const bool counts_up = lowest == 0 || lowest == 1;
    if (counts_up && !too_many_ &&
        ((codes == span && rows_each >= 2) || (codes >= 0.9 * span && rows_each >= 10))) {
      return false;
    }
    if (codes > 100 && span > 2 * codes && rows_each < 2) return true;
    Fail(ErrorCode::kInvalidArgument, rules().where ? rules().where(labels_.begin()->first) : "",
         "the labels are ", too_many_ ? "more than " : "", std::min(values.size(), kMaxClasses),
         " different whole numbers, which could be quantities or classes; pass --label-kind number "
         "or --label-kind class");
  }

  // PyTorch's losses skip -100.
  static bool IsPlaceholder(double value) { return value == -1 || value == -100; }

  // A placeholder is a class where other classes are negative too, or beside nothing but 1.
  void DropPlaceholders() {
    if (rules().missing) return;
    std::set<double> others;
    bool words = false;
    for (const auto& [label, count] : labels_) {
      const std::optional<double> value = Value(label);
      words |= !value;
      if (value && !IsPlaceholder(*value)) others.insert(*value);
    }
    if (!others.empty() && *others.begin() < 0) return;
    const bool signs = !words && others == std::set<double>{1};
    Drop([&](const std::string& label) {
      const double value = Value(label).value_or(0);
      return IsPlaceholder(value) && (!signs || value != -1);
    });
  }

  void NumberClasses() {
    const bool numeric = std::ranges::all_of(
        labels_, [&](const auto& entry) { return Value(entry.first).has_value(); });
    WordCounts words = labels_;
    if (numeric) words.clear();
    const auto names = UnifySpellings(words, rules().spellings, "classes");

    std::map<std::pair<double, std::string>, std::vector<std::string>> classes;
    for (const auto& [label, count] : labels_) {
      const double value = numeric ? Value(label).value_or(0) : 0;
      classes[{value, numeric ? NameOfNumber(label, value) : names.at(label)}].push_back(label);
    }
    for (const auto& [key, labels] : classes) {
      for (const std::string& label : labels) {
        reading_.class_of[label] = static_cast<int32_t>(reading_.classes.size());
      }
      reading_.classes.push_back(key.second);
    }
  }

  static std::string NameOfNumber(const std::string& label, double value) {
    const bool whole = value == std::trunc(value) && std::abs(value) < 0x1p53;
    const bool respelt = whole && label.find_first_of(".,eE") != std::string::npos;
    return respelt ? std::to_string(static_cast<int64_t>(value)) : label;
  }

  WordCounts labels_;  // Those that may still be classes or numbers.
  bool too_many_;
  LabelReading reading_;
};

}  // namespace

double LabelReading::NumberOf(const std::string& label) const {
  if (MeansNoLabel(label, rules, /*among_numbers=*/true)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const std::optional<double> value = ParseQuantity(label, rules.decimal);
  if (value && std::isfinite(*value)) return *value;
  if (!value && ParseQuantity(label, Decimal::kPoint)) RefuseLabel(rules, label, kWhichMark);
  RefuseLabel(rules, label, "is not a finite number; give it to --missing-labels if it means none");
}

LabelReading ReadLabels(WordCounts labels, const LabelRules& rules) {
  return LabelReader(std::move(labels), rules).Read();
}

}  // namespace gannet::internal
