#include "training/tasks/focus.h"

#include <ATen/ATen.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/fail.h"
#include "base/quoted.h"

namespace gannet::internal {
namespace {

std::string AnswerTo(const Task& task, std::span<const float> outputs) {
  const std::vector<std::string>& classes = task.target().classes;
  const RowField first = task.RowOf(outputs).at(0);
  if (classes.empty()) return first.key;
  if (const auto* name = std::get_if<std::string>(&first.value)) return *name;
  return classes.at(std::ranges::max_element(outputs) - outputs.begin());
}

bool AreNoAndYes(const std::vector<std::string>& classes) {
  static const std::set<std::pair<std::string, std::string>> kPairs{
      {"0", "1"}, {"-1", "1"}, {"false", "true"}, {"no", "yes"}, {"n", "y"}};
  return kPairs.contains({absl::AsciiStrToLower(classes[0]), absl::AsciiStrToLower(classes[1])});
}

}  // namespace

Focus::Focus(const Task& task, const std::string& name, const char* flag)
    : name_(name), target_(task.target()), classes_(!target_.classes.empty()) {
  if (!classes_) {
    const std::string key = AnswerTo(task, std::vector<float>(task.width()));
    Require(name == key, "this model has no classes, so ", flag, " takes only ", key);
    return;
  }
  place_ = std::ranges::find(target_.classes, name) - target_.classes.begin();
  Require(place_ < std::ssize(target_.classes), flag, ": the model has no class ", Quoted(name),
          "; its classes are ", Printable(Join(target_.classes), 400));
}

Focus::Focus(const Task& task, std::span<const float> outputs)
    : Focus(task, AnswerTo(task, outputs), "the answer") {}

at::Tensor Focus::Of(const at::Tensor& outputs) const {
  const at::Tensor all = outputs.to(at::kDouble);
  at::Tensor own = all.select(1, place_);
  if (!target_.column_factors.empty())
    return own / target_.column_factors[0] + target_.column_offsets[0];
  if (!classes_ || target_.width > 1) return own;
  const at::Tensor others = at::cat({all.slice(1, 0, place_), all.slice(1, place_ + 1)}, 1);
  return own - others.logsumexp(1);
}

std::shared_ptr<const Task> WithThreshold(const Task& task, double threshold, std::string sought,
                                          const std::string& rarer, const Log& log) {
  const FeatureInfo& label = task.target();
  Require(!label.classes.empty(), "--threshold is for a model of classes");
  Require(threshold >= 0 && threshold <= 1, "--threshold is a probability, from 0 to 1");
  const double odds = std::log(threshold) - std::log1p(-threshold);
  const double cut = std::nextafter(odds, -std::numeric_limits<double>::infinity());
  if (label.width > 1) return Classification(label, cut);
  if (sought.empty() && label.classes.size() == 2) {
    sought = AreNoAndYes(label.classes) ? label.classes[1] : rarer;
  }
  Require(!sought.empty(),
          "say with --rank which class --threshold is for: ", Printable(Join(label.classes), 400));
  const Focus focus(task, sought, "--rank");
  if (log)
    log(Text("the class ", Quoted(sought), " is predicted from the probability ", threshold));
  return ClassificationOf(label, focus.place(), cut);
}

}  // namespace gannet::internal
