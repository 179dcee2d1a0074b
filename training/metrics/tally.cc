#include "training/metrics/tally.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/fail.h"

namespace gannet::internal {
namespace {

// The chance that a positive ranks above a negative, with ties counting half.
double RocAuc(std::vector<float>& negatives, const std::vector<float>& positives) {
  std::ranges::sort(negatives);
  double pairs = 0;
  for (const float positive : positives) {
    const auto ties = std::ranges::equal_range(negatives, positive);
    pairs += static_cast<double>(ties.begin() - negatives.begin()) +
             static_cast<double>(ties.size()) / 2;
  }
  return pairs / static_cast<double>(negatives.size()) / static_cast<double>(positives.size());
}

// NaN cannot be sorted. The loss reports it.
float Sortable(float margin) { return std::isnan(margin) ? 0 : margin; }

struct Totals {
  double loss;
  int64_t count;
  int64_t answers;
  int64_t right;
};

struct Cell {
  int64_t label;
  int64_t choice;
  int64_t count;
};

// Workers run one build, so their structs have one layout.
template <class T>
void Put(const std::vector<T>& items, std::string& bytes) {
  const size_t count = items.size();
  bytes.append(reinterpret_cast<const char*>(&count), sizeof(count));
  if (count > 0) bytes.append(reinterpret_cast<const char*>(items.data()), count * sizeof(T));
}

template <class T>
std::vector<T> Take(std::string_view& bytes) {
  size_t count = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&count), sizeof(count)));
  Require(count <= bytes.size() / sizeof(T), "a worker's scores are cut short");
  std::vector<T> items(count);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(items.data()), count * sizeof(T)));
  return items;
}

}  // namespace

std::optional<double> F1(const ClassCounts& counts) {
  const int64_t total = 2 * counts.found + counts.missed + counts.wrong;
  if (total == 0) return std::nullopt;
  return static_cast<double>(2 * counts.found) / static_cast<double>(total);
}

void Tally::AddLoss(double sum, int64_t count) {
  loss_ += sum;
  count_ += count;
}

void Tally::Widen(int64_t classes) { classes_.resize(std::max(classes, std::ssize(classes_))); }

void Tally::AddChoice(int64_t label, int64_t choice) {
  RequireInRange("a label", label, 0, std::ssize(classes_) - 1);
  ++answers_;
  ++confusion_[{label, choice}];
  if (label == choice) {
    ++right_;
    ++classes_[label].found;
  } else {
    ++classes_[label].missed;
    ++classes_[choice].wrong;
  }
}

void Tally::AddClasses(std::span<const float> logits, int64_t classes,
                       std::span<const int64_t> labels) {
  Widen(classes);
  for (size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] < 0) continue;
    const std::span row = logits.subspan(i * classes, classes);
    AddChoice(labels[i], std::ranges::max_element(row) - row.begin());
    if (classes == 2)
      (labels[i] == 0 ? negatives_ : positives_).push_back(Sortable(row[1] - row[0]));
  }
}

void Tally::AddAnswers(std::span<const float> logits, int64_t classes,
                       std::span<const int64_t> labels) {
  Widen(std::max<int64_t>(classes, 2));
  for (size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] < 0) continue;
    const bool truth = labels[i] > 0;
    const bool answer = logits[i] > 0;
    if (classes == 1) {  // A single yes or no is a choice between two classes.
      AddChoice(truth ? 1 : 0, answer ? 1 : 0);
      (truth ? positives_ : negatives_).push_back(Sortable(logits[i]));
      continue;
    }
    ClassCounts& counts = classes_[i % classes];
    ++answers_;
    if (truth == answer) ++right_;
    if (truth) ++(answer ? counts.found : counts.missed);
    if (!truth && answer) ++counts.wrong;
  }
}

std::string Tally::Encode() const {
  std::vector<Cell> cells;
  cells.reserve(confusion_.size());
  for (const auto& [place, count] : confusion_) cells.push_back({place.first, place.second, count});
  std::string bytes;
  Put<Totals>({{loss_, count_, answers_, right_}}, bytes);
  Put(classes_, bytes);
  Put(cells, bytes);
  Put(negatives_, bytes);
  Put(positives_, bytes);
  return bytes;
}

void Tally::Merge(const std::string& encoded) {
  std::string_view bytes = encoded;
  const Totals totals = Take<Totals>(bytes).at(0);
  AddLoss(totals.loss, totals.count);
  answers_ += totals.answers;
  right_ += totals.right;
  const std::vector<ClassCounts> classes = Take<ClassCounts>(bytes);
  Widen(std::ssize(classes));
  for (size_t i = 0; i < classes.size(); ++i) {
    classes_[i].found += classes[i].found;
    classes_[i].missed += classes[i].missed;
    classes_[i].wrong += classes[i].wrong;
  }
  for (const Cell& cell : Take<Cell>(bytes)) confusion_[{cell.label, cell.choice}] += cell.count;
  std::ranges::copy(Take<float>(bytes), std::back_inserter(negatives_));
  std::ranges::copy(Take<float>(bytes), std::back_inserter(positives_));
}

Score Tally::Result() {
  Score score{.count = count_, .classes = classes_, .confusion = confusion_};
  if (count_ > 0) score.loss = loss_ / static_cast<double>(count_);
  if (answers_ == 0) return score;
  score.accuracy = static_cast<double>(right_) / static_cast<double>(answers_);
  double sum = 0;
  double present = 0;
  ClassCounts all;
  for (const ClassCounts& counts : classes_) {
    all = {all.found + counts.found, all.missed + counts.missed, all.wrong + counts.wrong};
    const std::optional<double> f1 = F1(counts);
    sum += f1.value_or(0);
    if (f1) ++present;
  }
  if (present > 0) score.macro_f1 = sum / present;
  if (confusion_.empty()) score.micro_f1 = F1(all);  // With one class a row, it is the accuracy.
  if (!negatives_.empty() && !positives_.empty()) score.roc_auc = RocAuc(negatives_, positives_);
  return score;
}

}  // namespace gannet::internal
