#include "training/report/report.h"

#include <algorithm>
#include <array>
#include <numeric>

#include <absl/strings/ascii.h>
#include "base/files.h"
#include "training/metrics/class_metrics.h"
#include "training/metrics/scorer.h"
#include "training/report/chart.h"
#include "training/report/html.h"
#include "training/run/run_record.h"

namespace gannet::internal {
namespace {

constexpr size_t kMostClassesShown = 24;

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --text: #1c2430; --faint: #5f6b7a; --rule: #dfe4ea; --page: #fff; }
@media (prefers-color-scheme: dark) {
  :root { --text: #e3e8ef; --faint: #9aa6b5; --rule: #333c48; --page: #151a21; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--text); background: var(--page);
  max-width: 1000px; margin: 2em auto; padding: 0 1em; }
h1 { margin-bottom: 0; overflow-wrap: anywhere; } h2 { margin: 1.6em 0 .4em; font-size: 1.2em; }
p { color: var(--faint); margin: .3em 0 .8em; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25em .7em; text-align: right; border-bottom: 1px solid var(--rule); }
th { font-weight: 600; } th:first-child { text-align: left; padding-left: 0; }
.wide { overflow-x: auto; }
.classes th { max-width: 16em; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.classes td.cell { padding: .25em .4em; min-width: 1.8em; text-align: center; }
.classes th.up { padding: .4em 0; text-align: center; vertical-align: bottom; }
.up span { writing-mode: vertical-rl; rotate: 180deg; max-height: 12em; overflow: hidden;
  text-overflow: ellipsis; } .classes thead th { vertical-align: bottom; }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(300px, 1fr)); gap: 1em 2em;
  align-items: start; }
.settings td { text-align: left; overflow-wrap: anywhere; } .settings th { font-weight: 400; }
figure { margin: 0; max-width: 600px; } figcaption b { margin-right: 1em; }
svg text { font-size: 12px; fill: var(--faint); }
.grid { stroke: var(--rule); } .mark { stroke: var(--faint); stroke-dasharray: 4; }
polyline, .dot { fill: none; stroke: var(--c); stroke-width: 1.5; stroke-linejoin: round; }
.ring { fill: none; stroke: var(--text); stroke-width: 1.5; }
.dot { stroke-width: 6; stroke-linecap: round; }
.c0 { --c: #2f7ed8; } .c1 { --c: #e8822a; } .c2 { --c: #2ba17a; } .c3 { --c: #a06cd5; }
.c4 { --c: #d6527c; }
.key { margin-right: 1em; white-space: nowrap; }
i { display: inline-block; width: .7em; height: .7em; margin-right: .4em; background: var(--c); }
.bar { display: flex; height: 1.6em; margin-bottom: .6em; } .bar div { background: var(--c); }
.importance th { font-weight: 400; overflow-wrap: anywhere; } .importance td:last-child { width: 20em; }
.importance div { height: .9em; background: var(--c); }
</style>
)";

std::string Capitalized(std::string title) {
  if (!title.empty()) title[0] = absl::ascii_toupper(title[0]);
  return title;
}

std::string Cell(std::optional<double> value, int decimals) {
  return "<td>" + (value ? Fixed(*value, decimals) : "&ndash;") + "</td>";
}

std::optional<double> Ratio(int64_t part, int64_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

// Training first and testing last.
std::vector<std::string> SplitsInOrder(const Report& report) {
  std::vector<std::string> splits;
  splits.reserve(report.scores.size());
  for (const auto& [name, score] : report.scores) splits.push_back(name);
  std::ranges::stable_partition(splits, [](const std::string& name) { return name != "test"; });
  return splits;
}

using NamedScores = std::vector<std::pair<std::string, Score>>;

std::string ScoreTable(const char* corner, const NamedScores& rows, const MetricSet& metrics) {
  std::vector<Metric> shown = metrics.metrics;
  std::erase_if(shown, [&](const Metric& metric) {
    return std::ranges::none_of(
        rows, [&](const auto& row) { return row.second.Get(metric.name).has_value(); });
  });
  shown.push_back(LossMetric());
  std::string html = Text("<div class='wide'><table><tr><th>", corner, "</th><th>Examples</th>");
  for (const Metric& metric : shown) {
    html += Text("<th>", EscapeHtml(Capitalized(metric.title)), "</th>");
  }
  for (const auto& [name, score] : rows) {
    html += Text("</tr>\n<tr><th>", EscapeHtml(name), "</th><td>", score.count, "</td>");
    for (const Metric& metric : shown) html += Cell(score.Get(metric.name), 4);
  }
  return html + "</tr></table></div>\n";
}

std::string Summary(const Report& report) {
  const Progress& progress = report.progress;
  std::string html = Text("<p>", report.finished ? "Finished" : "Not finished. Saved", " after ",
                          progress.epochs.size(), " epochs and ", progress.step, " steps.");
  if (progress.kept_epoch > 0) {
    html +=
        Text(" The kept weights are those of epoch ", progress.kept_epoch, ", the dashed line.");
  }
  if (report.scores.empty()) return html + "</p>\n";
  if (!report.finished) html += " The scores are the latest epoch's.";
  NamedScores rows;
  for (const std::string& split : SplitsInOrder(report))
    rows.emplace_back(split, report.scores.at(split));
  return html + "</p>\n" + ScoreTable("Split", rows, report.options.metrics);
}

// The model and then the baselines, on the split that the rest of the page is about.
NamedScores Rivals(const Report& report) {
  if (report.scores.empty()) return {};
  const std::string split = SplitsInOrder(report).back();
  NamedScores rivals{{"This model", report.scores.at(split)}};
  for (const Baseline& baseline : report.baselines) {
    if (!baseline.scores.contains(split)) continue;
    rivals.emplace_back(Capitalized(baseline.title), baseline.scores.at(split));
  }
  return rivals;
}

std::string Comparison(const Report& report) {
  const NamedScores rivals = Rivals(report);
  if (rivals.size() < 2) return "";
  return Text("<h2>Beside simpler answers</h2><p>On ", EscapeHtml(SplitsInOrder(report).back()),
              ".</p>\n", ScoreTable("", rivals, report.options.metrics));
}

std::string ClassName(const Report& report, int64_t number) {
  const std::vector<std::string>& names = report.options.classes;
  return number < std::ssize(names) ? EscapeHtml(names[number]) : Text(number);
}

// The recall and the precision of the answers that were given.
std::optional<std::pair<double, double>> WorkingPoint(const Score& score) {
  ClassCounts sum;
  for (int64_t c = 0; c < std::ssize(score.classes); ++c) {
    if (score.sought_class.value_or(c) != c) continue;
    sum.found += score.classes[c].found;
    sum.missed += score.classes[c].missed;
    sum.wrong += score.classes[c].wrong;
  }
  const std::optional<double> recall = Ratio(sum.found, sum.found + sum.missed);
  const std::optional<double> precision = Ratio(sum.found, sum.found + sum.wrong);
  if (!recall || !precision) return std::nullopt;
  return std::pair(*recall, *precision);
}

std::string PrecisionRecall(const Report& report) {
  const NamedScores rivals = Rivals(report);
  if (rivals.empty() || rivals[0].second.curve.empty()) return "";
  std::vector<Curve> curves;
  for (const auto& [name, score] : rivals) {
    Curve& curve = curves.emplace_back(Curve{name});
    // A precision holds from the recall before it, as in the average precision.
    double recall = 0;
    for (const PrecisionAndRecall& point : score.curve) {
      curve.points.emplace_back(std::exchange(recall, point.recall), point.precision);
      curve.points.emplace_back(point.recall, point.precision);
    }
  }
  const Score& score = rivals[0].second;
  std::string sought = score.classes.empty() ? "links against negatives" : "all classes together";
  if (score.sought_class) sought = "the class " + ClassName(report, *score.sought_class);
  const std::optional<std::pair<double, double>> point = WorkingPoint(score);
  return Text("<h2>Precision and recall</h2><p>On ", EscapeHtml(SplitsInOrder(report).back()),
              ", for ", sought, point ? ". The ring is where the predictions stand" : "", ".</p>",
              PrecisionRecallChart(curves, point));
}

std::string Curves(const Progress& progress, const MetricSet& all) {
  if (progress.epochs.empty()) return "";
  // Errors in the target's unit would flatten the figures that run from 0 to 1.
  std::vector<Metric> metrics = all.metrics;
  if (!metrics.empty()) {
    const Better first = metrics[0].better;
    std::erase_if(metrics, [&](const Metric& metric) { return metric.better != first; });
  }
  std::vector<Curve> losses{{"training steps"}, {"validation"}};
  std::vector<Curve> figures;
  figures.reserve(metrics.size());
  for (const Metric& metric : metrics) figures.push_back({Capitalized(metric.title)});
  for (const Epoch& epoch : progress.epochs) {
    losses[0].points.emplace_back(epoch.number, epoch.loss);
    if (!epoch.validation) continue;
    const Score& score = *epoch.validation;
    losses[1].points.emplace_back(epoch.number, score.loss);
    for (size_t i = 0; i < figures.size(); ++i) {
      const std::optional<double> value = score.Get(metrics[i].name);
      if (value) figures[i].points.emplace_back(epoch.number, *value);
    }
  }
  std::erase_if(figures, [](const Curve& curve) { return curve.points.empty(); });
  return Text("<h2>Curves</h2><div class='columns'>",
              LineChart("Loss", losses, progress.kept_epoch),
              LineChart("Validation", figures, progress.kept_epoch), "</div>\n");
}

std::string TimeSpent(const Progress& progress) {
  StepTimes times = progress.current.times;
  for (const Epoch& epoch : progress.epochs) times += epoch.times;
  const double total = times.training() + times.validation;
  if (total <= 0 || progress.step == 0) return "";
  using Part = std::pair<const char*, double>;
  const std::array parts{Part{"Compute", times.compute}, Part{"Waiting for data", times.data},
                         Part{"All-reduce, and waiting for other workers", times.reduce},
                         Part{"Validation", times.validation}};
  std::string bar;
  std::string rows;
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto [name, ms] = parts[i];
    const std::string share = Fixed(100 * ms / total, 1) + "%";
    bar += Text("<div class='c", i, "' style='width:", share, "'></div>");
    rows += Text("<tr><th><i class='c", i, "'></i>", name, "</th>", Cell(ms / 1000, 2),
                 Cell(ms / static_cast<double>(progress.step), 2), "<td>", share, "</td></tr>\n");
  }
  return Text("<h2>Where the time went</h2><p>On worker 0.</p><div class='bar'>", bar,
              "</div><table><tr><th></th><th>Seconds</th><th>ms a step</th><th>Share</th></tr>\n",
              rows, "</table>\n");
}

int64_t ExamplesOf(const ClassCounts& counts) { return counts.found + counts.missed; }

// The largest, in their own order.
std::vector<int64_t> ShownClasses(const Score& score) {
  std::vector<int64_t> classes(score.classes.size());
  std::iota(classes.begin(), classes.end(), 0);
  std::ranges::stable_sort(classes, std::greater(),
                           [&](int64_t c) { return ExamplesOf(score.classes[c]); });
  classes.resize(std::min(classes.size(), kMostClassesShown));
  std::ranges::sort(classes);
  return classes;
}

std::string ConfusionCell(const Score& score, int64_t label, int64_t choice) {
  const auto found = score.confusion.find({label, choice});
  if (found == score.confusion.end()) return "<td class='cell'></td>";
  const double share = Ratio(found->second, ExamplesOf(score.classes[label])).value_or(0);
  return Text("<td class='cell' style='background:rgba(",
              label == choice ? "47,126,216" : "232,130,42", ",", Fixed(0.06 + 0.6 * share, 2),
              ")'>", found->second, "</td>");
}

std::string Classes(const Report& report) {
  if (report.scores.empty()) return "";
  const std::string split = SplitsInOrder(report).back();
  const Score& score = report.scores.at(split);
  const std::vector<int64_t> rows = ShownClasses(score);
  if (rows.empty()) return "";
  const std::vector<int64_t> columns = score.confusion.empty() ? std::vector<int64_t>() : rows;
  const auto name = [&](int64_t c) { return ClassName(report, c); };
  std::string html = Text(
      "<h2>", columns.empty() ? "Classes" : "Confusion matrix", "</h2><p>On ", EscapeHtml(split),
      ".", columns.empty() ? "" : " Rows are true classes, and columns predicted ones.");
  if (rows.size() < score.classes.size()) {
    html += Text(" These are the ", rows.size(), " largest of ", score.classes.size(), " classes.");
  }
  html += "</p><div class='wide'><table class='classes'><thead><tr><th></th>";
  for (const int64_t c : columns) html += Text("<th class='up'><span>", name(c), "</span></th>");
  html += "<th>Examples</th><th>Precision</th><th>Recall</th><th>F1</th></tr></thead>\n";
  for (const int64_t label : rows) {
    const ClassCounts& counts = score.classes[label];
    html += Text("<tr><th title='", name(label), "'>", name(label), "</th>");
    for (const int64_t choice : columns) html += ConfusionCell(score, label, choice);
    html += Text("<td>", ExamplesOf(counts), "</td>",
                 Cell(Ratio(counts.found, counts.found + counts.wrong), 3),
                 Cell(Ratio(counts.found, ExamplesOf(counts)), 3), Cell(F1(counts), 3), "</tr>\n");
  }
  return html + "</table></div>\n";
}

std::string Importance(const std::vector<ColumnImportance>& columns) {
  constexpr size_t kMostColumnsShown = 20;
  if (columns.empty() || columns[0].loss <= 0) return "";
  std::string html =
      "<h2>Columns by importance</h2><p>How much each column lowers the validation loss, against "
      "the values of other nodes. It counts at a node and at its neighbours.";
  if (columns.size() > kMostColumnsShown) {
    html += Text(" These are the first ", kMostColumnsShown, " of ", columns.size(), ".");
  }
  html += "</p><table class='importance'>";
  for (const ColumnImportance& column :
       std::span(columns).first(std::min(columns.size(), kMostColumnsShown))) {
    html +=
        Text("<tr><th>", EscapeHtml(column.column), column.of_edges ? " (edges)" : "", "</th>",
             Cell(column.loss, 4), "<td><div class='c0' style='width:",
             Fixed(std::max(0.0, 100 * column.loss / columns[0].loss), 1), "%'></div></td></tr>\n");
  }
  return html + "</table>\n";
}

std::string SettingsHtml(const Settings& settings) {
  constexpr size_t kLongestShown = 100;
  std::string html = "<table class='settings'>";
  for (const auto& [name, value] : settings) {
    const bool folded = value.size() > kLongestShown;
    html += Text("<tr><th>", EscapeHtml(name), "</th><td>",
                 folded ? "<details><summary>Show</summary>" : "", EscapeHtml(value),
                 folded ? "</details>" : "", "</td></tr>\n");
  }
  return html + "</table>";
}

}  // namespace

std::string ReportPage(const Report& report) {
  const std::string title = EscapeHtml(Resolve(report.options.folder).filename().string());
  return Text(kHead, "<title>", title, kReportTitleEnd, "</head><body>\n<h1>", title, "</h1>\n",
              Summary(report), Comparison(report), Curves(report.progress, report.options.metrics),
              PrecisionRecall(report), Classes(report), Importance(report.importance),
              TimeSpent(report.progress), "<h2>Settings</h2><div class='columns'>",
              SettingsHtml(report.options.settings), SettingsHtml(report.options.notes),
              "</div>\n</body></html>\n");
}

}  // namespace gannet::internal
