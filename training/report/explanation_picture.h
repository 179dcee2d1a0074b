#pragma once

#include <string>

#include "gannet/explanation.h"

// How an explanation is shown. The texts have no control codes.
namespace gannet::internal {

// One line, with the answer and its score.
std::string Headline(const Explanation& explanation);
// With its sign, and about three digits.
std::string EffectText(double effect);
// Such as "age = 34".
std::string LabelOfColumn(const ColumnEffect& column);

// An SVG file, with a bar for each column and the neighbours around the node.
std::string ExplanationPicture(const Explanation& explanation);

}  // namespace gannet::internal
