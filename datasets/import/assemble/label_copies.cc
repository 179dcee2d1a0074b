#include "datasets/import/assemble/label_copies.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/number_column.h"
#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

// So many rows that agree with an earlier one are no chance.
constexpr uint64_t kConvincingRepeats = 20;

// A column that has so far had one value for each label.
struct Suspect {
  // Returns false once it has had two.
  bool See(double label, double value) {
    const auto [known, fresh] = value_of.emplace(label, value);
    if (!fresh) ++repeats;
    return known->second == value;
  }

  size_t DistinctValues() const {
    std::set<double> values;
    for (const auto& [label, value] : value_of) values.insert(value);
    return values.size();
  }

  std::string name;
  int64_t position = 0;  // In the feature's row.
  std::map<double, double> value_of;
  uint64_t repeats = 0;
  uint64_t equal = 0;  // Rows in which it is the label itself.
  bool all_numbers = true;
};

bool RefersToLabel(const std::string& name, const std::string& label_name,
                   const FeatureInfo& label) {
  std::set<std::string> words{"label", "labels", "class", "target", "y"};
  for (const std::string& word : WordsOf(label_name)) words.insert(word);
  for (const std::string& one : label.classes) {
    if (!ParseNumber(one, Decimal::kPoint)) words.insert(Simplified(one));
  }
  for (const char* common : {"is", "has", "id", "node"}) words.erase(common);
  const std::vector<std::string> own = WordsOf(name);
  return name == label_name || std::ranges::any_of(own, [&](const std::string& word) {
           return word.size() > 1 && words.contains(word);
         });
}

class CopyFinder {
 public:
  CopyFinder(const StagedFeature& feature, const FeatureInfo& label)
      : text_(feature.text), label_(label) {
    int64_t position = 0;
    for (const ColumnInfo& column : feature.columns) {
      if (column.width == 1) suspects_.push_back({column.name, position});
      position += column.width;
    }
  }

  // Returns false once no column can be a copy.
  bool See(double label, const FeatureValue& value) {
    if (!text_) AsDoubles(value, numbers_);
    std::erase_if(suspects_,
                  [&](Suspect& suspect) { return !StaysSuspect(suspect, label, value); });
    return !suspects_.empty();
  }

  std::vector<std::string> Copies(const std::string& label_name) const {
    std::vector<std::string> names;
    for (const Suspect& suspect : suspects_) {
      if (IsCopy(suspect, RefersToLabel(suspect.name, label_name, label_)))
        names.push_back(suspect.name);
    }
    return names;
  }

 private:
  bool StaysSuspect(Suspect& suspect, double label, const FeatureValue& value) const {
    if (text_) {
      if (label_.classes.empty()) return false;
      const std::string_view text = TextIn(value);
      suspect.equal += text == label_.classes[static_cast<size_t>(label)];
      suspect.all_numbers = suspect.all_numbers && ParseInteger(text).has_value();
      return suspect.See(label, static_cast<double>(std::hash<std::string_view>()(text)));
    }
    if (!value.indices.empty() || suspect.position >= std::ssize(numbers_)) return false;
    const double number = numbers_[suspect.position];
    if (std::isnan(number)) return true;
    if (!label_.classes.empty()) return suspect.See(label, number);
    // Numbers rarely repeat, so only equality shows anything.
    ++suspect.equal;
    return static_cast<float>(number) == static_cast<float>(label);
  }

  bool IsCopy(const Suspect& suspect, bool refers) const {
    if (label_.classes.empty()) return suspect.equal > (refers ? 0 : kConvincingRepeats);
    const size_t distinct = suspect.DistinctValues();
    if (distinct < 2) return false;
    if (refers) return suspect.repeats > 0;
    const bool code = suspect.all_numbers && distinct == suspect.value_of.size();
    const bool same_words = suspect.equal == suspect.repeats + suspect.value_of.size();
    return (code && suspect.repeats >= kConvincingRepeats) || (same_words && suspect.repeats > 0);
  }

  bool text_;
  const FeatureInfo& label_;
  std::vector<Suspect> suspects_;
  std::vector<double> numbers_;  // Of the row that is being seen.
};

}  // namespace

std::vector<std::string> CopiesOfLabel(const StagedItems& items, const StagedFeature& feature,
                                       const FeatureSource& labels, const std::string& label_name) {
  if (feature.chosen || feature.withheld || feature.columns.empty() || labels.info.width != 1)
    return {};
  CopyFinder finder(feature, labels.info);
  items.Scan(feature, [&](uint64_t i, const FeatureValue& value) {
    std::optional<double> label;
    labels.read(items.item(i), [&](const FeatureValue& given) { label = FirstNumber(given); });
    return !label || finder.See(*label, value);
  });
  return finder.Copies(label_name);
}

}  // namespace gannet::internal
