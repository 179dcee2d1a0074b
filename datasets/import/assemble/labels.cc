// Turns labels as they were given into class numbers. One pass over the nodes finds the classes,
// and the source that is returned looks each node's up when the graph is written.

#include "datasets/import/assemble/labels.h"

#include <absl/container/flat_hash_map.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/class_order.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

constexpr size_t kMaxClasses = 65536;

// Calls visit(word) for each class that a value names.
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
  std::string_view rest(reinterpret_cast<const char*>(value.bytes.data()), value.bytes.size());
  while (!rest.empty()) {
    const size_t end =
        separator.empty() ? rest.size() : std::min(rest.find(separator), rest.size());
    visit(std::string(Trim(rest.substr(0, end))));
    rest.remove_prefix(std::min(end + separator.size(), rest.size()));
  }
}

class LabelMaker {
 public:
  LabelMaker(const StagedFeature& feature, const NodeOrder& nodes, const NodeRows& rows,
             const ImportContext& context)
      : feature_(feature), nodes_(nodes), rows_(rows), context_(context) {}

  FeatureSource FromWords() {
    const std::string& separator = context_.options.label_separator;
    absl::flat_hash_map<std::string, Rank> first_seen;
    ForEachValue([&](Rank rank, const FeatureValue& value) {
      ForEachWord(value, feature_.text, separator,
                  [&](const std::string& word) { first_seen.try_emplace(word, rank); });
      if (first_seen.size() > kMaxClasses)
        Refuse(rank, "there are more than ", kMaxClasses, " classes; check --label-column");
    });
    const auto numbers = std::make_shared<absl::flat_hash_map<std::string, int32_t>>();
    FeatureInfo info{.name = "label",
                     .dtype = DType::kInt32,
                     .classes = Classes({first_seen.begin(), first_seen.end()}, *numbers)};
    const bool several = !separator.empty() && info.classes.size() > 1;
    if (several) {
      info.dtype = DType::kInt8;
      info.width = std::ssize(info.classes);
    }
    return {info, [&rows = rows_, &feature = feature_, &separator, numbers, width = info.width](
                      uint64_t rank, ValueVisitor visit) {
              thread_local std::vector<int32_t> label;
              label.clear();
              UnpackFeature(rows.Values(static_cast<Rank>(rank)), feature.number,
                            [&](const FeatureValue& value) {
                              ForEachWord(value, feature.text, separator,
                                          [&](const std::string& word) {
                                            const auto found = numbers->find(word);
                                            if (found == numbers->end()) return;
                                            label.resize(width);
                                            if (width == 1) {
                                              label[0] = found->second;
                                            } else {
                                              label[found->second] = 1;
                                            }
                                          });
                            });
              if (!label.empty()) visit(FeatureValue::Numbers(0, label));
            }};
  }

  // Where no node has two classes, the rows are one-hot and become a plain label.
  FeatureSource FromFlags(int64_t width) {
    RequireInRange("the number of classes", width, 2, kMaxClasses);
    bool several = false;
    std::vector<double> numbers;
    ForEachValue([&](Rank rank, const FeatureValue& value) {
      AsDoubles(value, numbers);
      const int64_t ones = std::ranges::count(numbers, 1.0);
      const int64_t count = std::ssize(numbers);
      if (ones + std::ranges::count(numbers, 0.0) != count &&
          std::ranges::count(numbers, -1.0) != count) {
        Refuse(rank, "a label of several numbers may have only 0 and 1");
      }
      several |= ones > 1;
    });
    FeatureInfo info{.name = "label",
                     .dtype = several ? DType::kInt8 : DType::kInt32,
                     .width = several ? width : 1,
                     .classes = feature_.classes};
    if (std::ssize(info.classes) != width) info.classes.clear();
    while (std::ssize(info.classes) < width) info.classes.push_back(Text(info.classes.size()));
    return {info, [&rows = rows_, number = feature_.number, width, several](uint64_t rank,
                                                                            ValueVisitor visit) {
              UnpackFeature(
                  rows.Values(static_cast<Rank>(rank)), number, [&](const FeatureValue& value) {
                    const FeatureInfo flags{
                        .dtype = DType::kInt8, .width = width, .temporal = true};
                    Encoder encoder(flags);
                    const std::span<const std::byte> row = encoder.Encode(value).values;
                    const std::array hot{std::ranges::find(row, std::byte{1}) - row.begin()};
                    if (several) visit({0, DType::kInt8, row});
                    if (!several && hot[0] < width) visit(FeatureValue::Numbers(0, hot));
                  });
            }};
  }

 private:
  template <class Visitor>
  void ForEachValue(const Visitor& visit) const {
    for (Rank rank = 0; rank < nodes_.size(); ++rank) {
      UnpackFeature(rows_.Values(rank), feature_.number,
                    [&](const FeatureValue& value) { visit(rank, value); });
    }
  }

  template <class... Parts>
  [[noreturn]] void Refuse(Rank rank, const Parts&... parts) const {
    Fail(ErrorCode::kInvalidArgument, rows_.Where(rank), "node ", nodes_.Describe(rank), ": ",
         parts...);
  }

  // The names of the classes. `numbers` gets each word's class.
  std::vector<std::string> Classes(std::map<std::string, Rank> words,
                                   absl::flat_hash_map<std::string, int32_t>& numbers) {
    DropMissing(words);
    const bool numeric = std::ranges::all_of(words, [](const auto& word) {
      return ParseNumber(word.first, Decimal::kDetect).has_value();
    });
    std::set<std::string> labels;
    for (const auto& [word, rank] : words) {
      if (!simdjson::validate_utf8(word)) Refuse(rank, "its label is not UTF-8");
      const double value = numeric ? ParseNumber(word, Decimal::kDetect).value_or(0) : 0;
      if (value != std::trunc(value) || std::isinf(value)) {
        Refuse(
            rank, "the label ", Quoted(word),
            " is not a whole number or a word, and Gannet predicts classes; check --label-column");
      }
      labels.insert(word);
    }
    std::vector<std::string> classes = numeric ? feature_.classes : std::vector<std::string>();
    const bool indexed = !classes.empty();
    for (const auto& [name, value, spellings] : OrderClasses(labels)) {
      if (indexed && (value < 0 || value >= static_cast<double>(classes.size()))) {
        Refuse(words[spellings[0]], "the label ", spellings[0], " is not among the ",
               classes.size(), " class names");
      }
      const auto number =
          indexed ? static_cast<int32_t>(value) : static_cast<int32_t>(classes.size());
      for (const std::string& word : spellings) numbers[word] = number;
      if (!indexed) classes.push_back(name);
    }
    return classes;
  }

  void DropMissing(std::map<std::string, Rank>& words) const {
    const auto& chosen = context_.options.missing_labels;
    const auto absent = [](const std::string& word) {
      return IsMissing(word) || ParseNumber(word, Decimal::kDetect) == -1.0;
    };
    // Among words, "None" may well be a class.
    const bool numeric = std::ranges::all_of(words, [&](const auto& word) {
      return absent(word.first) || word.first == "None" ||
             ParseNumber(word.first, Decimal::kDetect);
    });
    std::vector<std::string> dropped;
    std::erase_if(words, [&](const auto& entry) {
      const std::string& word = entry.first;
      const bool missing = chosen ? std::ranges::count(*chosen, word) > 0
                                  : absent(word) || (numeric && word == "None");
      if (missing && !chosen && !word.empty() && feature_.classes.empty())
        dropped.push_back(Quoted(word));
      return missing || word.empty();
    });
    // With only -1 and 1, they are the two classes.
    if (dropped.size() == 1 && words.size() == 1 && dropped[0].starts_with("\"-1") &&
        ParseNumber(words.begin()->first, Decimal::kDetect) == 1.0) {
      words.emplace(dropped[0].substr(1, dropped[0].size() - 2), words.begin()->second);
    } else if (!dropped.empty()) {
      context_.summary.Note("the label ", Join(dropped, " or "),
                            " was taken to mean none; if it is a class, pass --missing-labels ''");
    }
  }

  const StagedFeature& feature_;
  const NodeOrder& nodes_;
  const NodeRows& rows_;
  const ImportContext& context_;
};

}  // namespace

std::optional<FeatureSource> LabelsOf(const StagedTable& table, const StagedFeature& feature,
                                      const NodeOrder& nodes, const NodeRows& rows,
                                      const ImportContext& context) {
  if (feature.number >= std::ssize(table.stats)) return std::nullopt;
  const ValueStats& stats = table.stats[feature.number];
  Require(!stats.timed && stats.extents.size() <= 1,
          "a label cannot have times or several coordinates");
  const int64_t width = feature.text || stats.extents.empty() ? 1 : stats.extents[0];
  LabelMaker maker(feature, nodes, rows, context);
  FeatureSource source = width > 1 ? maker.FromFlags(width) : maker.FromWords();
  return source.info.classes.empty() ? std::nullopt : std::optional(std::move(source));
}

}  // namespace gannet::internal
