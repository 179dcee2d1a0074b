#pragma once

#include <set>
#include <string>
#include <vector>

namespace gannet::internal {

struct LabelClass {
  std::string name;
  double value = 0;                    // 0 unless every label is a number.
  std::vector<std::string> spellings;  // The labels that mean it, in byte order.
};

// The classes that these labels name, in the order of their class numbers, for import and for
// Python alike. If every label is a number they are ordered by value, and otherwise by bytes.
// Among numbers, 3.0 and 3e0 are the class 3, but 003 is a code and a class of its own.
std::vector<LabelClass> OrderClasses(const std::set<std::string>& labels);

}  // namespace gannet::internal
