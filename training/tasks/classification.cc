#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.h"
#include "base/quoted.h"
#include "gannet/task.h"
#include "gannet/tensor_batch.h"
#include "training/inputs/usable_columns.h"

namespace gannet {
namespace internal {
namespace {

bool IsMultiLabel(const FeatureInfo& label) { return label.width > 1; }

// The place among the model's classes of each of a graph's. Empty if they are the same.
std::vector<int64_t> MatchClasses(const FeatureInfo& given, const FeatureInfo& learned) {
  if (IsMultiLabel(given) != IsMultiLabel(learned) || given.classes.empty()) {
    Fail(ErrorCode::kFailedPrecondition, "the model gives a node ",
         IsMultiLabel(learned) ? "several classes" : "one class",
         ", and this graph's labels do not");
  }
  if (given.classes == learned.classes) return {};
  std::map<std::string_view, int64_t> known;
  for (int64_t c = 0; c < std::ssize(learned.classes); ++c) known[learned.classes[c]] = c;
  std::vector<int64_t> places;
  for (const std::string& name : given.classes) {
    if (!known.contains(name)) {
      Fail(ErrorCode::kFailedPrecondition, "this graph has the class ", Quoted(name),
           ", and the model's classes are ", Printable(Join(learned.classes), 400));
    }
    places.push_back(known[name]);
  }
  return places;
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

class ClassificationTask : public Task {
 public:
  using Task::Task;

  std::string name() const override { return "classify"; }

  std::string Describe() const override {
    return Text(width(), " classes", IsMultiLabel(target()) ? ", several for a node" : "");
  }

  int64_t width() const override { return std::ssize(target().classes); }

  TargetReader Targets(const Graph& graph) const override {
    if (target().name == "label") RequireClassesOfNodes(graph.info());
    const std::vector<int64_t> places =
        MatchClasses(graph.NodeFeatureInfo(target().name), target());
    return [graph, places, name = target().name,
            width = target().width](std::span<const NodeId> nodes) {
      const at::Tensor labels =
          ToTensor(InModelOrder(graph.NodeFeatures<int64_t>(nodes, name), places, width));
      return width == 1 ? labels : labels.view({std::ssize(nodes), width});
    };
  }

  at::Tensor Labelled(const at::Tensor& targets) const override {
    return (IsMultiLabel(target()) ? targets.select(1, 0) : targets).ge(0);
  }

  Loss LossOf(const at::Tensor& outputs, const at::Tensor& targets) const override {
    return ClassLoss(outputs, targets);
  }

  MetricSet metrics() const override { return ClassMetrics(); }

  Row RowOf(std::span<const float> logits) const override {
    const std::vector<std::string>& classes = target().classes;
    std::vector<float> shares = Probabilities(logits, IsMultiLabel(target()));
    Row row;
    if (IsMultiLabel(target())) {
      std::vector<std::string> chosen;
      for (size_t c = 0; c < logits.size(); ++c) {
        if (logits[c] > 0) chosen.push_back(classes[c]);
      }
      row.push_back({"classes", std::move(chosen)});
    } else {
      const auto best = std::ranges::max_element(logits) - logits.begin();
      row.push_back({"class", classes[best]});
      row.push_back({"probability", shares[best]});
    }
    row.push_back({"probabilities", NumberList{std::move(shares), "p_", classes}});
    return row;
  }
};

}  // namespace
}  // namespace internal

std::shared_ptr<const Task> Classification(const FeatureInfo& label) {
  if (label.classes.empty()) {
    internal::Fail(
        ErrorCode::kFailedPrecondition, "the node feature ", internal::Quoted(label.name),
        " has no classes, so there is nothing to classify; import the graph with labels");
  }
  return std::make_shared<internal::ClassificationTask>(label);
}

}  // namespace gannet
