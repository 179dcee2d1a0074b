#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.h"
#include "base/quoted.h"
#include "gannet/task.h"
#include "gannet/tensor_batch.h"
#include "training/metrics/class_metrics.h"
#include "training/tasks/focus.h"
#include "training/tasks/target_column.h"

namespace gannet {
namespace internal {
namespace {

bool IsMultiLabel(const FeatureInfo& label) { return label.width > 1; }

class ClassPlaces {
 public:
  explicit ClassPlaces(const FeatureInfo& learned) : classes_(learned.classes) {
    for (int64_t c = 0; c < std::ssize(classes_); ++c) places_[classes_[c]] = c;
  }

  int64_t Of(const std::string& name) const {
    const auto found = places_.find(name);
    if (found != places_.end()) return found->second;
    Fail(ErrorCode::kFailedPrecondition, "this graph has the class ", Quoted(name),
         ", and the model's classes are ", Printable(Join(classes_), 400));
  }

 private:
  std::vector<std::string> classes_;
  std::map<std::string, int64_t> places_;
};

// The place among the model's classes of each of a graph's. Empty if they are the same.
std::vector<int64_t> MatchClasses(const FeatureInfo& given, const FeatureInfo& learned) {
  if (IsMultiLabel(given) != IsMultiLabel(learned)) {
    Fail(ErrorCode::kFailedPrecondition, "the model gives a node ",
         IsMultiLabel(learned) ? "several classes" : "one class",
         ", and this graph's labels do not");
  }
  if (given.classes == learned.classes) return {};
  const ClassPlaces known(learned);
  std::vector<int64_t> places;
  places.reserve(given.classes.size());
  for (const std::string& name : given.classes) places.push_back(known.Of(name));
  return places;
}

// Targets from a column that holds the classes' names. An empty set is no label.
Array<int64_t> ClassesNamed(const std::vector<std::vector<std::string>>& rows,
                            const ClassPlaces& known, int64_t width) {
  Array<int64_t> labels;
  for (const std::vector<std::string>& names : rows) {
    const size_t first = labels.size();
    labels.resize(first + width, names.empty() ? -1 : 0);
    for (const std::string& name : names) {
      if (width == 1) {
        labels[first] = known.Of(name);
      } else {
        labels[first + known.Of(name)] = 1;
      }
    }
  }
  return labels;
}

// From rows of a graph's label to rows of the model's, which are `width` wide.
Array<int64_t> InModelOrder(Array<int64_t> labels, const std::vector<int64_t>& places,
                            int64_t width) {
  if (places.empty()) return labels;
  if (width == 1) {
    for (int64_t& label : labels) label = label < 0 ? label : places.at(label);
    return labels;
  }
  Array<int64_t> wider;
  for (size_t first = 0; first < labels.size(); first += places.size()) {
    const size_t row = wider.size();
    wider.resize(row + width, labels[first] < 0 ? -1 : 0);
    for (size_t c = 0; c < places.size(); ++c) wider[row + places[c]] = labels[first + c];
  }
  return wider;
}

std::vector<float> Probabilities(std::span<const float> logits, bool multi_label) {
  const double highest = std::ranges::max(logits);
  double sum = 0;
  for (const float logit : logits) sum += std::exp(logit - highest);
  std::vector<float> shares(logits.size());
  std::ranges::transform(logits, shares.begin(), [&](double logit) {
    return static_cast<float>(multi_label ? 1 / (1 + std::exp(-logit))
                                          : std::exp(logit - highest) / sum);
  });
  return shares;
}

int64_t SoughtOrOther(std::span<const float> logits, int64_t sought, double cut) {
  int64_t other = sought == 0 ? 1 : 0;
  double odds_against = 0;
  for (int64_t c = 0; c < std::ssize(logits); ++c) {
    if (c == sought) continue;
    odds_against += std::exp(double{logits[c]} - logits[sought]);
    if (logits[c] > logits[other]) other = c;
  }
  return -std::log(odds_against) > cut ? sought : other;
}

class ClassificationTask : public Task {
 public:
  ClassificationTask(const FeatureInfo& label, double cut, std::optional<int64_t> sought = {})
      : Task(label), cut_(cut), sought_(sought) {}

  std::string name() const override { return "classify"; }

  std::string Describe() const override {
    return Text(width(), " classes", IsMultiLabel(target()) ? ", several for a node" : "");
  }

  int64_t width() const override { return std::ssize(target().classes); }

  TargetReader Targets(const Graph& graph) const override {
    const TargetColumn column = TargetColumn::Get(graph, target().name);
    const int64_t width = target().width;
    const auto shaped = [width](Array<int64_t> labels) {
      const int64_t rows = std::ssize(labels) / width;
      const at::Tensor flat = ToTensor(std::move(labels));
      return width == 1 ? flat : flat.view({rows, width});
    };
    if (column.feature().classes.empty()) {
      return [=, known = ClassPlaces(target())](std::span<const NodeId> nodes) {
        return shaped(ClassesNamed(column.Words(nodes), known, width));
      };
    }
    return [=, places = MatchClasses(column.feature(), target())](std::span<const NodeId> nodes) {
      return shaped(
          InModelOrder(graph.NodeFeatures<int64_t>(nodes, column.feature().name), places, width));
    };
  }

  at::Tensor Labelled(const at::Tensor& targets) const override {
    return (IsMultiLabel(target()) ? targets.select(1, 0) : targets).ge(0);
  }

  Loss LossOf(const at::Tensor& outputs, const at::Tensor& targets) const override {
    return ClassLoss(outputs, targets);
  }

  MetricSet metrics() const override { return ClassMetrics(cut_); }

  Row RowOf(std::span<const float> logits) const override {
    const std::vector<std::string>& classes = target().classes;
    std::vector<float> shares = Probabilities(logits, IsMultiLabel(target()));
    Row row;
    if (IsMultiLabel(target())) {
      std::vector<std::string> chosen;
      for (size_t c = 0; c < logits.size(); ++c) {
        if (logits[c] > cut_) chosen.push_back(classes[c]);
      }
      row.push_back({"classes", std::move(chosen)});
    } else {
      const int64_t best =
          sought_ ? SoughtOrOther(logits, *sought_, cut_) : ChosenClass(logits, cut_);
      row.push_back({"class", classes[best]});
      row.push_back({"probability", shares[best]});
    }
    row.push_back({"probabilities", NumberList{std::move(shares), "p_", classes}});
    return row;
  }

 private:
  double cut_;
  std::optional<int64_t> sought_;
};

}  // namespace

std::shared_ptr<const Task> ClassificationOf(const FeatureInfo& label, int64_t sought, double cut) {
  return std::make_shared<ClassificationTask>(label, cut, sought);
}

}  // namespace internal

std::shared_ptr<const Task> Classification(const FeatureInfo& label, double cut) {
  if (label.classes.empty()) {
    internal::Fail(
        ErrorCode::kFailedPrecondition, "the node feature ", internal::Quoted(label.name),
        " has no classes, so there is nothing to classify; import the graph with labels");
  }
  return std::make_shared<internal::ClassificationTask>(label, cut);
}

}  // namespace gannet
