#include "datasets/class_order.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {

std::vector<LabelClass> OrderClasses(const std::set<std::string>& labels) {
  // NaN has no place in an order, so it counts as a word.
  const bool numeric = std::ranges::all_of(labels, [](const std::string& label) {
    const std::optional<double> value = ParseNumber(label, Decimal::kDetect);
    return value && !std::isnan(*value);
  });
  std::map<std::pair<double, std::string>, std::vector<std::string>> spellings;
  for (const std::string& label : labels) {
    const double value = numeric ? ParseNumber(label, Decimal::kDetect).value_or(0) : 0;
    const bool whole = numeric && value == std::trunc(value) && std::abs(value) < 0x1p53;
    const bool respelt = whole && label.find_first_of(".,eE") != std::string::npos;
    spellings[{value, respelt ? std::to_string(static_cast<int64_t>(value)) : label}].push_back(
        label);
  }
  std::vector<LabelClass> classes;
  classes.reserve(spellings.size());
  for (auto& [key, all] : spellings) classes.push_back({key.second, key.first, std::move(all)});
  return classes;
}

}  // namespace gannet::internal
