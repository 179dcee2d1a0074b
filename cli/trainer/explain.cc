// `gannet explain`.

#include <absl/strings/str_split.h>

#include <iomanip>
#include <iostream>

#include "base/publish.h"
#include "base/quoted.h"
#include "cli/trainer/train.h"
#include "cli/trainer/worker.h"
#include "gannet/edge_predictor.h"
#include "training/inference/table_writer.h"
#include "training/report/explanation_picture.h"

namespace gannet::cli {
namespace {

using internal::Printable;
using internal::Require;
using internal::Text;

Explanation Explained(const TrainFlags& flags, const Graph& graph,
                      const PredictorOptions& options) {
  if (!EdgePredictor::Takes(flags.run)) {
    Require(flags.link.empty(), "--link is for a model of edges; for this one, give --node");
    return Predictor::Load(flags.run, graph, options)
        .Explain(graph.Ids(flags.nodes)[0], flags.answer);
  }
  std::vector<std::string> names = flags.link;
  if (names.size() == 1) names = absl::StrSplit(flags.link[0], ',');
  Require(names.size() == 2, "this is a model of edges, so give --link SOURCE TARGET");
  const Array<NodeId> ends = graph.Ids(names);
  return EdgePredictor::Load(flags.run, graph, options).Explain(ends[0], ends[1], flags.answer);
}

void PrintAsJson(const Explanation& explanation) {
  using Object = nlohmann::ordered_json;
  Object json;
  if (explanation.nodes.size() == 1) {
    json["node"] = explanation.nodes[0];
  } else {
    json["source"] = explanation.nodes[0];
    json["target"] = explanation.nodes[1];
  }
  if (explanation.probability) {
    json["class"] = explanation.answer;
    json["probability"] = *explanation.probability;
  }
  json[explanation.probability ? "log_odds" : explanation.answer] = explanation.score;
  json["typical"] = explanation.typical;
  json["columns"] = Object::array();
  json["neighbors"] = Object::array();
  for (const ColumnEffect& column : explanation.columns) {
    json["columns"].push_back({{"column", column.column},
                               {"of", column.of_edges ? "edges" : "nodes"},
                               {"effect", column.effect()},
                               {"own", column.own},
                               {"neighbors", column.neighbors}});
    if (!column.value.empty()) json["columns"].back()["value"] = column.value;
  }
  for (const NeighborEffect& neighbor : explanation.neighbors) {
    json["neighbors"].push_back({{"node", neighbor.node},
                                 {"effect", neighbor.effect},
                                 {"column", neighbor.column},
                                 {"hops", neighbor.hops},
                                 {"via", neighbor.via}});
  }
  std::cout << internal::JsonText(json) << '\n';
}

void PrintAsText(const Explanation& explanation) {
  const auto cell = [](double effect) { return Text(std::setw(11), internal::EffectText(effect)); };
  std::cout << internal::Headline(explanation) << "\n\n     effect        own neighbours  column\n";
  for (const ColumnEffect& column : explanation.columns) {
    std::cout << cell(column.effect()) << cell(column.own) << cell(column.neighbors) << "  "
              << internal::LabelOfColumn(column) << '\n';
  }
  if (explanation.neighbors.empty()) return;
  std::cout << "\n     effect  neighbour\n";
  for (const NeighborEffect& neighbor : explanation.neighbors) {
    std::cout << cell(neighbor.effect) << "  " << Printable(neighbor.node);
    if (neighbor.hops > 1)
      std::cout << ", " << neighbor.hops << " hops away through " << Printable(neighbor.via);
    if (!neighbor.column.empty()) std::cout << ", mostly by " << Printable(neighbor.column);
    std::cout << '\n';
  }
}

void WritePicture(const TrainFlags& flags, const Explanation& explanation) {
  internal::DraftFile draft(flags.picture);
  draft.Append(internal::ExplanationPicture(explanation));
  if (flags.force) {
    draft.PublishOrReplace();
  } else {
    draft.PublishAsNew();
  }
}

}  // namespace

void Explain(const TrainFlags& flags) {
  Require(flags.nodes.empty() != flags.link.empty(), "give either --node or --link");
  if (!flags.picture.empty()) {
    Require(flags.picture.extension() == ".svg",
            "the picture is SVG, so its name must end in .svg");
    ProtectCredentials(flags.picture, flags.graph.connect);
    if (!flags.force && internal::Exists(flags.picture)) internal::RefuseToReplace(flags.picture);
  }
  const Workers workers = JoinWorkers(flags);
  const Graph graph = OpenGraph(flags.graph, workers);
  Explanation explanation =
      Explained(flags, graph, {.workers = workers, .log = LogLine, .cache = WritableCache()});
  explanation.columns.resize(std::min<size_t>(explanation.columns.size(), flags.top));
  explanation.neighbors.resize(std::min<size_t>(explanation.neighbors.size(), flags.top));
  if (workers.rank() != 0) return;
  if (!flags.picture.empty()) WritePicture(flags, explanation);
  if (flags.json) {
    PrintAsJson(explanation);
  } else {
    PrintAsText(explanation);
  }
}

}  // namespace gannet::cli
