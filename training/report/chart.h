#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace gannet::internal {

struct Curve {
  std::string name;
  std::vector<std::pair<double, double>> points;  // By ascending x.
};

// An HTML figure with a line chart in SVG, or nothing if there are no points. Curve i has the class
// "c" followed by i. A dashed line marks an epoch, unless it is 0.
std::string LineChart(const std::string& title, const std::vector<Curve>& curves, int64_t marked);

// The same for precision by recall, with both axes from 0 to 1. A ring marks the model's own cut.
std::string PrecisionRecallChart(const std::vector<Curve>& curves,
                                 const std::optional<std::pair<double, double>>& marked);

}  // namespace gannet::internal
