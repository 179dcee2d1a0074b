#include "training/inference/prediction_writer.h"

#include <algorithm>
#include <numeric>
#include <set>

#include <cmath>
#include "base/fail.h"
#include "base/files.h"
#include "graph_engine/store/format.h"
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
  for (size_t edge = 0; edge < edges.rows.size(); ++edge) {
    const std::span heads = RowIn(edges.weights, edge, edges.rows.size());
    const float mean =
        std::accumulate(heads.begin(), heads.end(), 0.0F) / static_cast<float>(edges.heads);
    table.Add({{"layer", piece.layer + 1},
               ids.At("node", edges.rows[edge]),
               ids.At("neighbor", edges.columns[edge]),
               {"weight", mean},
               {"heads", NumberedColumns(heads, "head_")}});
  }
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

void PredictionWriter::Add(const LayerPiece& piece) {
  if (!piece.last && !attention_) return;
  const std::span<const NodeId> nodes = piece.nodes;
  const UserIds ids(graph_, attention_ ? nodes : nodes.first(piece.rows));
  if (attention_) WriteAttention(piece, ids, *attention_);
  if (!piece.last) return;

  // A task might write a plausible row for them, such as no class for a NaN.
  if (!std::ranges::all_of(piece.output.values, [](float value) { return std::isfinite(value); })) {
    Fail(ErrorCode::kFailedPrecondition, kOutputNotFinite);
  }
  for (int64_t row = 0; row < piece.rows; ++row) {
    predictions_.Add(PredictionRow(ids.At("id", row), RowIn(piece.output.values, row, piece.rows)));
    if (!embeddings_) continue;
    embeddings_->Add({ids.At("id", row),
                      {"embedding", NumberedColumns(RowIn(piece.inputs, row, piece.rows), "e_")}});
  }
}

void PredictionWriter::Finish() {
  if (embeddings_) embeddings_->Finish();
  if (attention_) attention_->Finish();
  predictions_.Finish();
}

}  // namespace gannet::internal
