#pragma once

#include <memory>
#include <optional>
#include <string>

#include "gannet/task.h"

// One thing that a model's outputs say: how likely one class is, or the one number.
namespace gannet::internal {

class Focus {
 public:
  // `name` is a class, or else the key of the task's one number: "value" or "score". `flag` is for
  // the message if it is neither.
  Focus(const Task& task, const std::string& name, const char* flag);
  // On what the task answers for these outputs.
  Focus(const Task& task, std::span<const float> outputs);

  const std::string& name() const { return name_; }
  int64_t place() const { return place_; }
  bool is_class() const { return classes_; }

  // For outputs [rows, width]: a double for each row. For a class it is the log odds.
  at::Tensor Of(const at::Tensor& outputs) const;

 private:
  std::string name_;
  FeatureInfo target_;
  bool classes_;
  int64_t place_ = 0;
};

// The task whose answer is a class wherever its probability reaches `threshold`. That is the class
// `sought`, or every class if a row may have several. Of two classes, it is by default the second
// of a pair such as 0 and 1, and otherwise `rarer`, which may be empty if it is not known.
std::shared_ptr<const Task> WithThreshold(const Task& task, double threshold, std::string sought,
                                          const std::string& rarer, const Log& log);

// In classification.cc. Its answer is the class at `sought` where that one's log odds exceed `cut`,
// and otherwise the likeliest other one.
std::shared_ptr<const Task> ClassificationOf(const FeatureInfo& label, int64_t sought, double cut);

}  // namespace gannet::internal
