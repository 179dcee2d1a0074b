#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace gannet::internal {

struct Curve {
  std::string name;
  std::vector<std::pair<int64_t, double>> points;  // By epoch, ascending.
};

// An HTML figure with a line chart in SVG, or nothing if there are no points. Curve i has the class
// "c" followed by i. A dashed line marks an epoch, unless it is 0.
std::string LineChart(const std::string& title, const std::vector<Curve>& curves, int64_t marked);

}  // namespace gannet::internal
