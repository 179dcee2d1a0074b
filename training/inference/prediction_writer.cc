#include "training/inference/prediction_writer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/fail.h"
#include "base/files.h"
#include "base/pieces.h"
#include "graph_engine/store/format.h"
#include "training/inference/model_layers.h"
#include "training/inference/row_order.h"
#include "training/inference/user_ids.h"
#include "training/run/run_folder.h"

namespace gannet::internal {
namespace {

std::span<const float> RowIn(const Array<float>& values, size_t row, size_t rows) {
  const size_t width = values.size() / rows;
  return std::span(values).subspan(row * width, width);
}

NumberList NumberedColumns(std::span<const float> values, const char* prefix) {
  return {{values.begin(), values.end()}, prefix};
}

void WriteAttention(const LayerPiece& piece, const UserIds& ids, TableWriter& table) {
  const EdgeWeights& edges = piece.output.attention;
  table.Add(std::ssize(edges.rows), [&](int64_t edge) {
    const std::span heads = RowIn(edges.weights, edge, edges.rows.size());
    const float mean =
        std::accumulate(heads.begin(), heads.end(), 0.0F) / static_cast<float>(edges.heads);
    return Row{{"layer", piece.layer + 1},
               ids.At("node", edges.rows[edge]),
               ids.At("neighbor", edges.columns[edge]),
               {"weight", mean},
               {"heads", NumberedColumns(heads, "head_")}};
  });
}

}  // namespace

void CheckOutputPaths(const PredictionFiles& files, const std::filesystem::path& run) {
  Require(!files.predictions.empty(), "the predictions need a file, or - for standard output");
  std::set<std::filesystem::path> seen;
  for (const std::filesystem::path& file : {files.predictions, files.embeddings, files.attention}) {
    if (file.empty()) continue;
    const std::filesystem::path path = Resolve(file);
    Require(seen.insert(path).second, "two outputs go to ", file.string());
    Require(!IsGraphFileName(path.filename()), file.string(),
            " is the name of a stored graph's file; choose another");
    Require(run.empty() || !IsFileOfRun(path, run), file.string(),
            " belongs to the run; choose another file");
  }
}

PredictionWriter::PredictionWriter(const PredictionFiles& files, const Graph& graph,
                                   const Task& task, const Log& log)
    : files_(files),
      graph_(graph),
      task_(task),
      ranking_(RankingOfFiles(task, files)),
      predictions_(files.predictions, files.format, files.replace, log) {
  // So that a file without rows has its header too.
  predictions_.SetColumns(
      PredictionRow(UserIds::Blank(graph, "id"), std::vector<float>(task.width())));
  if (!files.embeddings.empty()) {
    embeddings_.emplace(files.embeddings, files.format, files.replace, log);
  }
  if (!files.attention.empty()) {
    attention_.emplace(files.attention, files.format, files.replace, log);
  }
}

Row PredictionWriter::PredictionRow(RowField id, std::span<const float> outputs) const {
  Row row = task_.RowOf(outputs);
  std::erase_if(
      row, [&](const RowField& field) { return std::ranges::count(files_.omit, field.key) > 0; });
  row.insert(row.begin(), std::move(id));
  return row;
}

void PredictionWriter::WritePredictions(std::span<const NodeId> nodes,
                                        const Array<float>& outputs) {
  const UserIds ids(graph_, nodes);
  predictions_.Add(std::ssize(nodes), [&](int64_t row) {
    return PredictionRow(ids.At("id", row), RowIn(outputs, row, nodes.size()));
  });
}

void PredictionWriter::Add(const LayerPiece& piece) {
  if (attention_) WriteAttention(piece, UserIds(graph_, piece.nodes), *attention_);
  if (!piece.last) return;

  // A task might write a plausible row for them, such as no class for a NaN.
  const Array<float>& outputs = piece.output.values;
  if (!std::ranges::all_of(outputs, [](float value) { return std::isfinite(value); })) {
    Fail(ErrorCode::kFailedPrecondition, kOutputNotFinite);
  }
  const std::span<const NodeId> nodes = std::span(piece.nodes).first(piece.rows);
  if (ranking_ || files_.nodes) {
    held_nodes_.insert(held_nodes_.end(), nodes.begin(), nodes.end());
    held_outputs_.insert(held_outputs_.end(), outputs.begin(), outputs.end());
  } else {
    WritePredictions(nodes, outputs);
  }
  if (ranking_) {
    const Array<double> scores =
        ToArray<double>(ranking_->Of(ToTensor(outputs).view({piece.rows, -1})));
    held_scores_.insert(held_scores_.end(), scores.begin(), scores.end());
  }
  if (!embeddings_) return;
  const UserIds ids(graph_, nodes);
  embeddings_->Add(piece.rows, [&](int64_t row) {
    return Row{ids.At("id", row),
               {"embedding", NumberedColumns(RowIn(piece.inputs, row, piece.rows), "e_")}};
  });
}

Array<int64_t> PredictionWriter::OrderOfHeldRows() const {
  if (ranking_ || !files_.nodes) return BestFirst(held_scores_);
  Array<int64_t> places;
  for (const NodeId node : *files_.nodes) {
    places.push_back(std::ranges::lower_bound(held_nodes_, node) - held_nodes_.begin());
  }
  return places;
}

void PredictionWriter::Finish() {
  constexpr size_t kHeldRowsAtOnce = 1 << 14;
  const Array<int64_t> order = OrderOfHeldRows();
  for (const std::span<const int64_t> places : Pieces(std::span(order), kHeldRowsAtOnce)) {
    Array<NodeId> nodes;
    Array<float> outputs;
    for (const int64_t place : places) {
      nodes.push_back(held_nodes_[place]);
      std::ranges::copy(RowIn(held_outputs_, place, held_nodes_.size()),
                        std::back_inserter(outputs));
    }
    WritePredictions(nodes, outputs);
  }
  if (embeddings_) embeddings_->Finish();
  if (attention_) attention_->Finish();
  predictions_.Finish();
}

}  // namespace gannet::internal
