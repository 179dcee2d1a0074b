// Turns labels as they were given into class numbers or plain numbers. One pass finds what they
// mean, and the source that is returned looks each one up when the graph is written.

#include "datasets/import/assemble/labels.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/label_rules.h"

namespace gannet::internal {
namespace {

// Calls visit(word) for each label in a value.
template <class Visitor>
void ForEachWord(const FeatureValue& value, bool text, const std::string& separator,
                 const Visitor& visit) {
  if (!text) {
    thread_local std::vector<double> numbers;
    std::array<char, 32> digits{};
    for (const double number : AsDoubles(value, numbers)) {
      visit(std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr));
    }
    return;
  }
  std::string_view rest = TextIn(value);
  while (!rest.empty()) {
    const size_t end =
        separator.empty() ? rest.size() : std::min(rest.find(separator), rest.size());
    visit(std::string(Trim(rest.substr(0, end))));
    rest.remove_prefix(std::min(end + separator.size(), rest.size()));
  }
}

// The labels of one or more tables, as they were staged.
class GivenLabels {
 public:
  GivenLabels(std::span<const StagedItems* const> tables, std::string separator)
      : separator_(std::move(separator)) {
    for (const StagedItems* items : tables) tables_.push_back(*items);
  }

  const StagedFeature& feature() const { return LabelOf(tables_[0]); }
  bool repeats() const { return std::ranges::any_of(tables_, &StagedItems::repeats); }
  bool separated() const { return !separator_.empty(); }

  void ReadValues(uint64_t item, ValueVisitor visit) const {
    for (const StagedItems& items : tables_) items.read(item, LabelOf(items).number, visit);
  }

  void ReadWords(uint64_t item, absl::FunctionRef<void(const std::string&)> visit) const {
    ReadValues(item, [&](const FeatureValue& value) {
      ForEachWord(value, feature().text, separator_, visit);
    });
  }

  // Calls visit(item) for each node or edge. What it throws gets that item's place in its file.
  void ForEachItem(absl::FunctionRef<void(uint64_t)> visit) const {
    for (const StagedItems& items : tables_) {
      for (uint64_t i = 0; i < items.count; ++i) {
        try {
          visit(items.item(i));
        } catch (const Error& error) {
          Fail(error.code(), items.where(i), error.what());
        }
      }
    }
  }

  // The place of the first node or edge with this label.
  std::string Where(const std::string& label) const {
    for (const StagedItems& items : tables_) {
      for (uint64_t i = 0; i < items.count; ++i) {
        bool found = false;
        ReadWords(items.item(i), [&](const std::string& word) { found |= word == label; });
        if (found) return items.where(i);
      }
    }
    return "";
  }

 private:
  static const StagedFeature& LabelOf(const StagedItems& items) {
    return *items.table.Find(FeatureUse::kLabel);
  }

  std::vector<StagedItems> tables_;
  std::string separator_;
};

using ClassNumbers = absl::flat_hash_map<std::string, int32_t>;

LabelReading ReadWordLabels(const GivenLabels& given, const ImportOptions& options,
                            const FeatureInfo* stored) {
  constexpr uint64_t kMoreThanAnyWord = uint64_t{1} << 40;  // So that its spelling stays.
  absl::flat_hash_map<std::string, uint64_t> counts;
  LabelKind kind = options.label_kind;
  if (stored != nullptr) {
    kind = stored->classes.empty() ? LabelKind::kNumber : LabelKind::kClass;
    for (const std::string& name : stored->classes) counts[name] = kMoreThanAnyWord;
  }
  given.ForEachItem([&](uint64_t item) {
    given.ReadWords(item, [&](const std::string& word) {
      if (counts.size() > kMaxClasses) return;
      if (counts[word]++ == 0) Require(simdjson::validate_utf8(word), "its label is not UTF-8");
    });
  });
  const bool classes = given.separated() || !given.feature().classes.empty();
  LabelReading reading =
      ReadLabels({counts.begin(), counts.end()},
                 {.kind = classes ? LabelKind::kClass : kind,
                  .missing = options.missing_labels,
                  .spellings = options.spellings,
                  .decimal = given.feature().decimal,
                  .where = [&](const std::string& label) { return given.Where(label); }});
  reading.rules.where = nullptr;
  return reading;
}

FeatureSource NumberLabels(const GivenLabels& given, const LabelReading& reading) {
  FeatureSource source{{.name = "label", .dtype = DType::kFloat64, .missing = true},
                       [given, reading](uint64_t item, ValueVisitor visit) {
                         given.ReadWords(item, [&](const std::string& word) {
                           const std::array number{reading.NumberOf(word)};
                           if (!std::isnan(number[0])) visit(FeatureValue::Numbers(0, number));
                         });
                       }};
  given.ForEachItem([&](uint64_t item) {
    int values = 0;
    source.read(item, [&](const FeatureValue&) { ++values; });
    Require(values <= 1, "it is given twice, with a number as its label");
  });
  return source;
}

// Labels that are indices into the names of the classes.
ClassNumbers IndexedClasses(const GivenLabels& given, const LabelReading& reading) {
  const int64_t count = std::ssize(given.feature().classes);
  ClassNumbers numbers;
  for (const auto& [word, unused] : reading.class_of) {
    const int64_t index = ParseInteger(word).value_or(-1);
    if (index < 0 || index >= count) {
      Fail(ErrorCode::kInvalidArgument, given.Where(word), "the label ", Printable(word),
           " is not among the ", count, " class names");
    }
    numbers[word] = static_cast<int32_t>(index);
  }
  return numbers;
}

// Whether a table with a row for each class of a node gives nodes several. Where hardly any has,
// the repeats are likelier to be mistakes.
bool HasSeveralClasses(const GivenLabels& given, const ClassNumbers& numbers) {
  if (!given.repeats()) return false;
  uint64_t labelled = 0;
  uint64_t several = 0;
  const auto count_classes = [&](uint64_t item) {
    int32_t last = -1;
    int changes = 0;
    given.ReadWords(item, [&](const std::string& word) {
      const auto found = numbers.find(word);
      if (found != numbers.end()) changes += std::exchange(last, found->second) != found->second;
    });
    return changes;
  };
  given.ForEachItem([&](uint64_t item) {
    const int classes = count_classes(item);
    labelled += classes > 0;
    several += classes > 1;
  });
  if (several > 0 && 10 * several < labelled) {
    given.ForEachItem([&](uint64_t item) {
      Require(count_classes(item) <= 1,
              "it is given twice with different classes, as few others are; ",
              "remove a row or, if a node may have several classes, pass --label-separator '|'");
    });
  }
  return several > 0;
}

FeatureSource ClassLabels(const GivenLabels& given, const LabelReading& reading) {
  FeatureInfo info{.name = "label", .dtype = DType::kInt32, .classes = reading.classes};
  ClassNumbers numbers(reading.class_of.begin(), reading.class_of.end());
  const auto is_index = [](const std::string& name) { return ParseInteger(name).has_value(); };
  if (!given.feature().classes.empty() && std::ranges::all_of(reading.classes, is_index)) {
    info.classes = given.feature().classes;
    numbers = IndexedClasses(given, reading);
  }
  if (info.classes.size() > 1 && (given.separated() || HasSeveralClasses(given, numbers))) {
    info.dtype = DType::kInt8;
    info.width = std::ssize(info.classes);
  }
  return {info, [given, numbers, width = info.width](uint64_t item, ValueVisitor visit) {
            thread_local std::vector<int32_t> label;
            label.clear();
            given.ReadWords(item, [&](const std::string& word) {
              const auto found = numbers.find(word);
              if (found == numbers.end()) return;
              label.resize(width);
              if (width == 1) {
                label[0] = found->second;
              } else {
                label[found->second] = 1;
              }
            });
            if (!label.empty()) visit(FeatureValue::Numbers(0, label));
          }};
}

// Where nothing has two classes, the rows are one-hot and become a plain label.
FeatureSource FlagLabels(const GivenLabels& given, int64_t width) {
  RequireInRange("the number of classes", width, 2, kMaxClasses);
  bool several = false;
  std::vector<double> numbers;
  given.ForEachItem([&](uint64_t item) {
    given.ReadValues(item, [&](const FeatureValue& value) {
      const int64_t count = std::ssize(AsDoubles(value, numbers));
      const int64_t ones = std::ranges::count(numbers, 1.0);
      Require(ones + std::ranges::count(numbers, 0.0) == count ||
                  std::ranges::count(numbers, -1.0) == count,
              "a label of several numbers may have only 0 and 1");
      several |= ones > 1;
    });
  });
  FeatureInfo info{.name = "label",
                   .dtype = several ? DType::kInt8 : DType::kInt32,
                   .width = several ? width : 1,
                   .classes = given.feature().classes};
  if (std::ssize(info.classes) != width) info.classes.clear();
  while (std::ssize(info.classes) < width) info.classes.push_back(Text(info.classes.size()));
  return {info, [given, width, several](uint64_t item, ValueVisitor visit) {
            given.ReadValues(item, [&](const FeatureValue& value) {
              const FeatureInfo flags{.dtype = DType::kInt8, .width = width, .temporal = true};
              Encoder encoder(flags);
              const std::span<const std::byte> row = encoder.Encode(value).values;
              const std::array hot{std::ranges::find(row, std::byte{1}) - row.begin()};
              if (several) visit({0, DType::kInt8, row});
              if (!several && hot[0] < width) visit(FeatureValue::Numbers(0, hot));
            });
          }};
}

// The numbers in each label, or 0 if the table has none.
int64_t LabelWidth(const StagedTable& table) {
  const StagedFeature& label = *table.Find(FeatureUse::kLabel);
  const ValueStats stats = table.StatsOf(label);
  Require(!stats.timed && stats.extents.size() <= 1,
          "a label cannot have times or several coordinates");
  if (stats.values == 0) return 0;
  return label.text || stats.extents.empty() ? 1 : stats.extents[0];
}

}  // namespace

bool HoldsDisplayNames(const StagedItems& items, const StagedFeature& label) {
  constexpr uint64_t kFewestNames = 4;
  if (label.chosen || !label.text || label.columns.empty()) return false;
  absl::flat_hash_set<size_t> distinct;
  uint64_t values = 0;
  uint64_t words = 0;
  const uint64_t all = items.table.StatsOf(label).values;
  items.Scan(label, [&](uint64_t /*i*/, const FeatureValue& value) {
    const std::string_view text = TextIn(value);
    if (distinct.insert(std::hash<std::string_view>()(text)).second) {
      words += !IsMissingNumber(text) && !ParseQuantity(text, Decimal::kPoint) &&
               !ParseQuantity(text, Decimal::kComma);
    }
    ++values;
    return 10 * (values - distinct.size()) < all && distinct.size() <= kMaxClasses;
  });
  return 2 * words > values && values >= kFewestNames && 10 * (values - distinct.size()) < all;
}

std::optional<FeatureSource> LabelsOf(std::span<const StagedItems* const> tables,
                                      const ImportContext& context, const FeatureInfo* stored) {
  int64_t width = 0;
  for (const StagedItems* items : tables) {
    const int64_t own = LabelWidth(items->table);
    const bool alike = items->table.Find(FeatureUse::kLabel)->text ==
                       tables[0]->table.Find(FeatureUse::kLabel)->text;
    Require(alike && (width == 0 || own == 0 || own == width), "the labels of ", items->table.name,
            " have another form than those of ", tables[0]->table.name);
    width = std::max(width, own);
  }
  if (width == 0) return std::nullopt;
  const GivenLabels given(tables, context.options.label_separator);
  if (width > 1) return FlagLabels(given, width);

  const LabelReading reading = ReadWordLabels(given, context.options, stored);
  if (reading.numbers) return NumberLabels(given, reading);
  if (!reading.assumed_missing.empty() && given.feature().classes.empty()) {
    std::vector<std::string> quoted;
    std::ranges::transform(reading.assumed_missing, std::back_inserter(quoted), Quoted);
    context.summary.Note("the label ", Join(quoted, " or "),
                         " was taken to mean none; if it is a class, pass --missing-labels ''");
  }
  if (reading.classes.empty()) return std::nullopt;
  return ClassLabels(given, reading);
}

}  // namespace gannet::internal
