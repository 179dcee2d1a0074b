#include "training/inference/batchwise.h"

#include <algorithm>
#include <numeric>

#include "training/inference/model_layers.h"
#include "training/loop/evaluate.h"

namespace gannet::internal {
namespace {

Array<NodeId> BatchOfNodes(const Graph& graph, const InferenceOptions& options,
                           const std::string& split, int64_t first, int64_t count) {
  if (options.nodes) {
    const std::span nodes = options.nodes->subspan(first, count);
    return {nodes.begin(), nodes.end()};
  }
  Array<int64_t> positions(count);
  std::iota(positions.begin(), positions.end(), first);
  return graph.NodesAt(split, positions);
}

}  // namespace

Inference ByBatch(Graph graph, torch::nn::Module& model, Predictor::OutputFunction outputs,
                  int64_t batch_size) {
  return [graph = std::move(graph), &model, outputs = std::move(outputs), batch_size](
             const InferenceOptions& options, const TakePiece& take) {
    const EvaluationMode mode(model);
    const Workers& workers = options.workers;
    for (const std::string& split : options.splits) {
      const int64_t size = options.nodes ? std::ssize(*options.nodes) : SplitSize(graph, split);
      for (int64_t first = workers.rank() * batch_size; first < size;
           first += workers.size() * batch_size) {
        LayerPiece piece{.last = true, .split = split, .rows = std::min(batch_size, size - first)};
        piece.nodes = BatchOfNodes(graph, options, split, first, piece.rows);
        piece.output = AsLayerOutput(outputs(piece.nodes), piece.rows);
        take(piece);
      }
    }
  };
}

}  // namespace gannet::internal
