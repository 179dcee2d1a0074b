#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gannet/score.h"

namespace gannet::internal {

// The counts behind a Score. Those of any partition of the examples merge into the same figures.
class Tally {
 public:
  void AddLoss(double sum, int64_t count);
  // Rows of `classes` logits, with a label for each row or for each logit, as ClassLoss takes them.
  void AddClasses(std::span<const float> logits, int64_t classes, std::span<const int64_t> labels);
  void AddAnswers(std::span<const float> logits, int64_t classes, std::span<const int64_t> labels);

  std::string Encode() const;
  void Merge(const std::string& encoded);

  Score Result();

 private:
  void AddChoice(int64_t label, int64_t choice);
  void Widen(int64_t classes);

  double loss_ = 0;
  int64_t count_ = 0;
  int64_t answers_ = 0;
  int64_t right_ = 0;
  std::vector<ClassCounts> classes_;
  decltype(Score::confusion) confusion_;
  // With two classes, how far each example of the first and of the second leans to the second.
  std::vector<float> negatives_;
  std::vector<float> positives_;
};

// Nothing for a class that neither occurs nor was predicted.
std::optional<double> F1(const ClassCounts& counts);

}  // namespace gannet::internal
