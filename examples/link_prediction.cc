// Does one paper cite another? The model never sees the edges that it is asked about, nor any that
// is held out.

#include <gannet/datasets.h>
#include <gannet/edge_predictor.h>
#include <gannet/task.h>

#include <iostream>

int main() try {
  const gannet::Workers workers = gannet::Workers::Join();
  const gannet::EdgeSet edges(gannet::Graph::Open(gannet::FetchDataset("cora")));
  const std::vector<int64_t> fanouts{15, 10};
  const auto task = gannet::LinkPrediction();

  at::manual_seed(0);
  gannet::EdgeModel model(edges, gannet::EdgeModelOptions{.embeddings = false});
  gannet::Fit(
      *model, edges.Batches({.fanouts = fanouts}),
      [&](const gannet::EdgeBatch& batch) { return task->LossOf(model(batch), batch.labels); },
      workers,
      {.epochs = 20,
       .loader = {.batch_size = edges.batch_size()},
       .run = {.metrics = task->metrics()}});

  const gannet::EdgePredictor predictor(model, edges, fanouts, 0, {.workers = workers});
  const gannet::Score score = predictor.Evaluate("test");
  if (workers.rank() != 0) return 0;
  for (const gannet::Recommendation& best : predictor.TopK(std::array<gannet::NodeId, 1>{0}, 3)) {
    std::cout << "paper 0 might cite paper " << best.target << '\n';
  }
  std::cout << "test ROC AUC " << score.roc_auc.value_or(0) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
