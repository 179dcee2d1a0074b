#include "training/report/explanation_picture.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/json.h"
#include "base/quoted.h"
#include "training/report/html.h"

namespace gannet::internal {
namespace {

constexpr double kPictureWidth = 1100;
constexpr double kFirstRow = 110;
constexpr double kRowHeight = 30;

constexpr const char* kPictureStyle =
    "<style>text { font: 13px system-ui, sans-serif; fill: #1c2430; dominant-baseline: middle; }"
    " .title { font-size: 16px; font-weight: 600; } .faint { fill: #5f6b7a; }"
    " .up { fill: #e8822a; } .down { fill: #2f7ed8; } line { stroke: #b8c1cc; }</style>\n";

// XML takes only UTF-8.
std::string SvgText(double x, double y, const std::string& text, const char* attributes = "") {
  const std::string valid = ParseJson(JsonText(Json(text)));
  return Text("<text x='", x, "' y='", y, "' ", attributes, ">", EscapeHtml(valid), "</text>\n");
}

const char* ColourOf(double effect) { return effect > 0 ? "up" : "down"; }

double RowAt(size_t place) { return kFirstRow + kRowHeight * static_cast<double>(place); }

std::string ColumnBars(const std::vector<ColumnEffect>& columns) {
  constexpr double kZero = 400;
  constexpr double kLongest = 100;
  std::string svg = SvgText(20, kFirstRow - kRowHeight, "Columns", "class='title'");
  for (size_t place = 0; place < columns.size(); ++place) {
    const double effect = columns[place].effect();
    const double length =
        kLongest * std::abs(effect) / std::max(std::abs(columns[0].effect()), 1e-30);
    svg += SvgText(20, RowAt(place), Printable(LabelOfColumn(columns[place]), 38));
    svg += Text("<rect class='", ColourOf(effect), "' x='", effect > 0 ? kZero : kZero - length,
                "' y='", RowAt(place) - 8, "' width='", length, "' height='16'/>\n");
    svg += SvgText(kZero + 6 + (effect > 0 ? length : 0), RowAt(place), EffectText(effect),
                   "class='faint'");
  }
  return svg;
}

// Each neighbour has a row, and lies the further right the more hops away it is. A dashed line
// passes through nodes that are not shown.
std::string NeighborTree(const Explanation& explanation) {
  using Point = std::pair<double, double>;
  constexpr double kRoot = 660;
  constexpr double kHop = 60;
  const std::vector<NeighborEffect>& neighbors = explanation.neighbors;
  const double middle = (RowAt(0) + RowAt(std::max<size_t>(neighbors.size(), 2) - 1)) / 2;
  std::map<std::string, Point> points;
  std::string marks = SvgText(kRoot - 70, kFirstRow - kRowHeight, "Neighbours", "class='title'");
  for (size_t end = 0; end < explanation.nodes.size(); ++end) {
    const double y = middle + 2 * kRowHeight * static_cast<double>(end);
    points[explanation.nodes[end]] = {kRoot, y};
    marks += Text("<circle cx='", kRoot, "' cy='", y, "' r='9' fill='#1c2430'/>\n");
    marks += SvgText(kRoot - 14, y, Printable(explanation.nodes[end], 12), "text-anchor='end'");
  }
  for (size_t place = 0; place < neighbors.size(); ++place) {
    const NeighborEffect& neighbor = neighbors[place];
    const double x = kRoot + kHop * static_cast<double>(std::min<int64_t>(neighbor.hops, 3));
    points[neighbor.node] = {x, RowAt(place)};
    marks +=
        Text("<circle class='", ColourOf(neighbor.effect), "' cx='", x, "' cy='", RowAt(place),
             "' r='", 3 + 10 * std::sqrt(std::abs(neighbor.effect / neighbors[0].effect)), "'/>\n");
    const std::string cause =
        neighbor.column.empty() ? "" : " by " + Printable(neighbor.column, 18);
    marks += SvgText(kRoot + 3 * kHop + 20, RowAt(place),
                     Text(Printable(neighbor.node, 14), " ", EffectText(neighbor.effect), cause));
  }
  std::string lines;
  for (const NeighborEffect& neighbor : neighbors) {
    const bool shown = points.contains(neighbor.via);
    const Point from = points[shown ? neighbor.via : explanation.nodes[0]];
    const Point to = points[neighbor.node];
    lines += Text("<line x1='", from.first, "' y1='", from.second, "' x2='", to.first, "' y2='",
                  to.second, shown ? "'/>\n" : "' stroke-dasharray='4'/>\n");
  }
  return lines + marks;
}

}  // namespace

std::string Headline(const Explanation& explanation) {
  const std::vector<std::string>& nodes = explanation.nodes;
  const std::string subject = nodes.size() == 1
                                  ? Printable(nodes[0])
                                  : Text(Printable(nodes[0]), " to ", Printable(nodes[1]));
  std::string answer = explanation.answer;
  if (explanation.probability) {
    answer = Text(Printable(answer), " with probability ", Fixed(*explanation.probability, 4),
                  "; log odds");
  }
  return Text(subject, ": ", answer, " ", EffectText(explanation.score), ", against ",
              EffectText(explanation.typical), " with other nodes' values");
}

std::string EffectText(double effect) {
  const double size = std::abs(effect);
  if (size != 0 && (size < 5e-4 || size >= 1e7))
    return Text(std::showpos, std::setprecision(2), effect);
  return Text(effect < 0 ? "" : "+", Fixed(effect, size >= 1000 ? 0 : 3));
}

std::string LabelOfColumn(const ColumnEffect& column) {
  return Text(Printable(column.column), column.of_edges ? " (edges)" : "",
              column.value.empty() ? "" : " = " + Printable(column.value));
}

std::string ExplanationPicture(const Explanation& explanation) {
  const size_t rows =
      std::max({explanation.columns.size(), explanation.neighbors.size(), size_t{2}});
  const double height = RowAt(rows + 1);
  return Text("<svg xmlns='http://www.w3.org/2000/svg' width='", kPictureWidth, "' height='",
              height, "'>\n", kPictureStyle, "<rect width='100%' height='100%' fill='white'/>\n",
              SvgText(20, 24, Headline(explanation), "class='title'"),
              SvgText(20, 48, "Orange raises the score, and blue lowers it.", "class='faint'"),
              ColumnBars(explanation.columns), NeighborTree(explanation), "</svg>\n");
}

}  // namespace gannet::internal
