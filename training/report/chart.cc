#include "training/report/chart.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "training/report/html.h"

namespace gannet::internal {
namespace {

constexpr double kLeft = 52;
constexpr double kRight = 462;
constexpr double kTop = 10;
constexpr double kBottom = 230;
constexpr size_t kMostPoints = 1000;

// A range widened to round ticks, and where it lies in the picture.
class ChartAxis {
 public:
  ChartAxis(double low, double high, double least_tick, double from, double to)
      : from_(from), to_(to) {
    const double rough = std::max({(high - low) / 6, least_tick, std::abs(high) * 1e-4});
    const double power = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * power >= rough) tick_ = factor * power;
    }
    first_ = std::floor(low / tick_);
    ticks_ = std::max(1, static_cast<int>(std::ceil(high / tick_) - first_));
  }

  int ticks() const { return ticks_; }
  double Tick(int index) const { return (first_ + index) * tick_; }
  std::string Place(double value) const {
    return Fixed(from_ + (to_ - from_) * (value / tick_ - first_) / ticks_, 1);
  }

 private:
  double from_;
  double to_;
  double tick_ = 1;
  double first_ = 0;
  int ticks_ = 1;
};

std::string Grid(const ChartAxis& x, const ChartAxis& y, const char* x_name) {
  std::string svg;
  for (int i = 0; i <= y.ticks(); ++i) {
    const std::string place = y.Place(y.Tick(i));
    svg += Text("<path class='grid' d='M", kLeft, " ", place, "H", kRight, "'/><text x='",
                kLeft - 8, "' y='", place, "' dy='4' text-anchor='end'>", y.Tick(i), "</text>");
  }
  for (int i = 0; i <= x.ticks(); ++i) {
    svg += Text("<text x='", x.Place(x.Tick(i)), "' y='", kBottom + 18, "' text-anchor='middle'>",
                x.Tick(i), "</text>");
  }
  return svg + Text("<text x='", (kLeft + kRight) / 2, "' y='", kBottom + 36,
                    "' text-anchor='middle'>", x_name, "</text>");
}

std::string Line(const Curve& curve, size_t index, const ChartAxis& x, const ChartAxis& y) {
  const auto place = [&](const auto& point) {
    return x.Place(point.first) + "," + y.Place(point.second) + " ";
  };
  std::string points;
  for (size_t i = 0; i < curve.points.size(); i += 1 + curve.points.size() / kMostPoints) {
    points += place(curve.points[i]);
  }
  // The dot shows a curve of one epoch.
  const std::string last = place(curve.points.back());
  return Text("<polyline class='c", index, "' points='", points, last, "'/><path class='dot c",
              index, "' d='M", last, "h0'/>");
}

// `marks` is SVG to draw below the curves.
std::string Figure(const std::string& title, const char* x_name, const std::vector<Curve>& curves,
                   const ChartAxis& x, const ChartAxis& y, const std::string& marks) {
  std::string legend;
  std::string svg = Grid(x, y, x_name) + marks;
  for (size_t i = 0; i < curves.size(); ++i) {
    if (curves[i].points.empty()) continue;
    legend +=
        Text("<span class='key'><i class='c", i, "'></i>", EscapeHtml(curves[i].name), "</span> ");
    svg += Line(curves[i], i, x, y);
  }
  return Text("<figure><figcaption><b>", EscapeHtml(title), "</b>", legend,
              "</figcaption><svg viewBox='0 0 480 272' role='img' aria-label='", EscapeHtml(title),
              " by ", x_name, "'>", svg, "</svg></figure>\n");
}

}  // namespace

std::string LineChart(const std::string& title, const std::vector<Curve>& curves, int64_t marked) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  double epochs = 0;
  for (const Curve& curve : curves) {
    for (const auto& [epoch, value] : curve.points) {
      low = std::min(low, value);
      high = std::max(high, value);
      epochs = std::max(epochs, epoch);
    }
  }
  if (!std::isfinite(high - low)) return "";
  const ChartAxis x(0, epochs, 1, kLeft, kRight);
  const ChartAxis y(low, high, 1e-4, kBottom, kTop);
  const std::string mark = Text("<path class='mark' d='M", x.Place(static_cast<double>(marked)),
                                " ", kTop, "V", kBottom, "'/>");
  return Figure(title, "epoch", curves, x, y, marked > 0 ? mark : "");
}

std::string PrecisionRecallChart(const std::vector<Curve>& curves,
                                 const std::optional<std::pair<double, double>>& marked) {
  const ChartAxis x(0, 1, 0.2, kLeft, kRight);
  const ChartAxis y(0, 1, 0.2, kBottom, kTop);
  std::string mark;
  if (marked) {
    mark = Text("<circle class='ring' r='6' cx='", x.Place(marked->first), "' cy='",
                y.Place(marked->second), "'/>");
  }
  return Figure("Precision", "recall", curves, x, y, mark);
}

}  // namespace gannet::internal
