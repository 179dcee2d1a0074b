#include "datasets/import/assemble/text_kinds.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "datasets/import/table/role_names.h"

namespace gannet::internal {
namespace {

constexpr size_t kMostCategories = size_t{1} << 16;
// Up to so many short values are categories, even if few of them repeat.
constexpr size_t kFewCategories = 100;

struct TextCounts {
  void Add(std::string_view text) {
    ++values;
    spaces += std::ranges::count(text, ' ');
    escapes |= text.find('\\') != text.npos;
    while (true) {
      const size_t bar = text.find('|');
      ++items;
      distinct_items.insert(std::hash<std::string_view>()(text.substr(0, bar)));
      if (bar == text.npos) return;
      text.remove_prefix(bar + 1);
    }
  }

  bool AreCategories() const {
    const size_t distinct = distinct_items.size();
    const bool brief = spaces < 2 * items;
    return distinct <= kMostCategories &&
           (2 * distinct <= items || (distinct <= kFewCategories && brief));
  }

  uint64_t values = 0;
  uint64_t items = 0;  // The parts between bars.
  uint64_t spaces = 0;
  bool escapes = false;
  absl::flat_hash_set<size_t> distinct_items;
};

}  // namespace

void SettleKindOfText(const StagedItems& items, const StagedFeature& feature, FeatureInfo& info) {
  TextCounts counts;
  items.Scan(feature, [&](uint64_t /*i*/, const FeatureValue& value) {
    counts.Add(TextIn(value));
    return counts.distinct_items.size() <= kMostCategories;
  });
  ColumnKind& kind = info.columns[0].kind;
  const bool hardly_repeat =
      counts.values > 1 && 10 * counts.distinct_items.size() > 9 * counts.items;
  const bool too_many = counts.distinct_items.size() > kMostCategories;
  if (NamesCodes(feature.name) && (hardly_repeat || too_many) && !feature.chosen) {
    kind = ColumnKind::kText;
    info.withheld = true;
  } else if (!counts.AreCategories()) {
    kind = NamesCodes(feature.name) ? ColumnKind::kCategory : ColumnKind::kText;
  } else {
    kind =
        counts.items > counts.values && !counts.escapes ? ColumnKind::kSet : ColumnKind::kCategory;
  }
}

}  // namespace gannet::internal
