#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.h"
#include "datasets/import/table/decimal.h"
#include "datasets/spellings.h"

// What a column of labels means, for `gannet import` and for Python alike. docs/importing.md has
// the rules.
namespace gannet::internal {

inline constexpr size_t kMaxClasses = 65536;

enum class LabelKind : uint8_t { kDetect, kClass, kNumber };
inline constexpr EnumNames<LabelKind, 3> kLabelKindNames{{"detect", "class", "number"}};

struct LabelRules {
  LabelKind kind = LabelKind::kDetect;
  std::optional<std::vector<std::string>> missing;  // The labels that mean none, if not the usual.
  Spellings spellings = Spellings::kRefuse;
  Decimal decimal = Decimal::kDetect;
  // May say where a label stands, as the start of a message.
  std::function<std::string(const std::string& label)> where;
};

struct LabelReading {
  // For numbers. It is NaN for a label that means none, and throws for one that is no number.
  double NumberOf(const std::string& label) const;

  bool numbers = false;  // Otherwise they are classes.
  // If every class is a number they are ordered by value, and otherwise by bytes. Among numbers,
  // 3.0 and 3e0 are the class 3, but 003 is a code and a class of its own.
  std::vector<std::string> classes;
  std::map<std::string, int32_t> class_of;   // A label that is not here means none.
  std::vector<std::string> assumed_missing;  // The labels that were taken for none, unasked.
  LabelRules rules;                          // With the decimal mark that the labels show.
};

// `labels` may stop at kMaxClasses + 1 different ones. Throws kInvalidArgument where they could
// mean two things, naming the flag for each.
LabelReading ReadLabels(WordCounts labels, const LabelRules& rules);

}  // namespace gannet::internal
