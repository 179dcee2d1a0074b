#include "datasets/import/update/updated_labels.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/fail.h"

namespace gannet::internal {
namespace {

using ClassNames = std::vector<std::string>;

bool HasAllOf(const ClassNames& classes, const ClassNames& others) {
  const std::set names(classes.begin(), classes.end());
  return std::ranges::all_of(others, [&](const std::string& name) { return names.contains(name); });
}

ClassNames ClassesOfBoth(const ClassNames& old, const ClassNames& given) {
  if (HasAllOf(old, given)) return old;
  if (HasAllOf(given, old)) return given;
  ClassNames classes = old;
  std::ranges::copy_if(given, std::back_inserter(classes),
                       [&](const std::string& name) { return std::ranges::count(old, name) == 0; });
  return classes;
}

// Calls visit(place) for each of the classes in a label.
template <class Visitor>
void ForEachClassIn(const FeatureValue& label, const Visitor& visit) {
  thread_local std::vector<double> numbers;
  AsDoubles(label, numbers);
  if (numbers.size() == 1) return visit(static_cast<size_t>(numbers[0]));
  for (size_t place = 0; place < numbers.size(); ++place) {
    if (numbers[place] == 1) visit(place);
  }
}

// The source's labels as `info` numbers them. It gives no value for an item without a label.
FeatureSource Renumbered(const FeatureSource& source, const FeatureInfo& info) {
  std::map<std::string, int32_t> by_name;
  for (const std::string& name : info.classes) by_name.emplace(name, by_name.size());
  std::vector<int32_t> places;
  places.reserve(source.info.classes.size());
  for (const std::string& name : source.info.classes) places.push_back(by_name[name]);
  return {info, [source, places, width = info.width](uint64_t item, ValueVisitor visit) {
            source.read(item, [&](const FeatureValue& value) {
              if (!IsLabel(source.info, value)) return;
              if (places.empty()) return visit(value);
              std::vector<int32_t> label(width);
              ForEachClassIn(value, [&](size_t place) {
                if (width == 1) {
                  label[0] = places.at(place);
                } else {
                  label[places.at(place)] = 1;
                }
              });
              visit(FeatureValue::Numbers(0, label));
            });
          }};
}

}  // namespace

bool IsLabel(const FeatureInfo& label, const FeatureValue& value) {
  thread_local std::vector<double> numbers;
  if (AsDoubles(value, numbers).empty()) return false;
  return label.classes.empty() ? !std::isnan(numbers[0]) : numbers[0] >= 0;
}

FeatureSource JoinLabels(const FeatureSource& old, const std::optional<FeatureSource>& given,
                         const std::function<bool(uint64_t item)>& is_given) {
  FeatureInfo info = old.info;
  if (given) {
    Require(given->info.classes.empty() == info.classes.empty(), "the old graph's labels are ",
            info.classes.empty() ? "numbers" : "classes", ", and the new ones are not");
    info.classes = ClassesOfBoth(info.classes, given->info.classes);
    if (given->info.width > 1) info.dtype = given->info.dtype;
    if (given->info.width > 1 || info.width > 1) info.width = std::ssize(info.classes);
  }
  const auto read_old = Renumbered(old, info).read;
  const auto read_given = given ? Renumbered(*given, info).read : nullptr;
  return {info, [=](uint64_t item, ValueVisitor visit) {
            if (!is_given(item)) return read_old(item, visit);
            if (read_given) read_given(item, visit);
          }};
}

FeatureSource WithoutEmptyClasses(const FeatureSource& labels, const ItemWalk& walk) {
  const ClassNames& classes = labels.info.classes;
  if (classes.empty() || labels.info.width > 1) return labels;
  std::vector<bool> used(classes.size());
  walk([&](uint64_t item) {
    labels.read(item, [&](const FeatureValue& value) {
      ForEachClassIn(value, [&](size_t place) { used.at(place) = true; });
    });
  });
  FeatureInfo info = labels.info;
  info.classes.clear();
  for (size_t place = 0; place < classes.size(); ++place) {
    if (used[place]) info.classes.push_back(classes[place]);
  }
  return info.classes.empty() || info.classes == classes ? labels : Renumbered(labels, info);
}

}  // namespace gannet::internal
