// A layer of our own: dot-product attention over a node's neighbours, from the public operators.
// They have gradients and run on either device, so the layer needs no more than a forward pass.
//
//   ./custom_layer [cpu|cuda [GRAPH [PREDICTIONS]]]
//
// GRAPH is a stored graph, whose edge features it attends to. The default is Cora, which has none.
// PREDICTIONS is a new file for each node's class.

#include <gannet/datasets.h>
#include <gannet/fit.h>
#include <gannet/layers.h>

#include <gannet/graph_model.h>
#include <gannet/predictor.h>
#include <cmath>
#include <iostream>
#include <string_view>

namespace {

class DotAttention : public torch::nn::Module {
 public:
  DotAttention(int64_t in_features, int64_t heads, int64_t width, int64_t edge_features, bool last)
      : heads_(heads),
        width_(width),
        last_(last),
        weight_(register_parameter(
            "weight", at::randn({in_features, 3 * heads * width}) / std::sqrt(in_features))),
        edge_weight_(register_parameter("edge_weight", at::zeros({edge_features, heads}))) {}

  // Takes a row for each of the block's columns, and gives one for each of its rows.
  at::Tensor forward(const gannet::NodeInput& input, const gannet::TensorBlock& given) const {
    // Self loops number the edges anew, and the block's edge features move with them.
    const gannet::TensorBlock block = given.WithSelfLoops();
    const gannet::Adjacency& edges = block.adjacency;
    // Masks that follow from the key and the nodes' ids are the same on any number of workers.
    const gannet::Dropout dropout{is_training() ? 0.6 : 0, block.key, block.ids};

    const at::Tensor all = gannet::Project(input, weight_, dropout).view({-1, 3, heads_, width_});
    const at::Tensor queries = all.select(1, 0).narrow(0, 0, edges.num_rows());
    const at::Tensor keys = all.select(1, 1);
    const at::Tensor values = all.select(1, 2);

    at::Tensor scores = gannet::EdgeDot(edges, queries, keys) / std::sqrt(width_);
    if (block.edge_features.defined()) scores = scores + block.edge_features.mm(edge_weight_);
    const at::Tensor weights = gannet::EdgeSoftmax(edges, scores);
    const at::Tensor sums =
        gannet::Aggregate(edges, values, gannet::EdgeDropout(edges, weights, dropout)).flatten(1);
    return last_ ? sums : at::elu(sums);
  }

 private:
  int64_t heads_;
  int64_t width_;
  bool last_;
  at::Tensor weight_;
  at::Tensor edge_weight_;
};

}  // namespace

int main(int argc, char** argv) try {
  const bool cuda = argc > 1 && std::string_view(argv[1]) == "cuda";
  const gannet::Workers workers = gannet::Workers::Join(
      {.device = cuda ? gannet::DeviceKind::kCuda : gannet::DeviceKind::kCpu});
  const gannet::Graph graph =
      gannet::Graph::Open(argc > 2 ? argv[2] : gannet::FetchDataset("cora"));
  gannet::GATQueryOptions options{.hops = 2};
  int64_t edge_features = 0;
  if (!graph.info().edge_features.empty()) {
    options.edge_features = "features";
    edge_features = graph.EdgeFeatureInfo("features").width;
  }
  const gannet::GATQuery query(graph, options);
  const auto split = [&](const char* name) {
    return gannet::NodeExamples(graph, name, [&](auto seeds, const gannet::RandomKey& key) {
      return gannet::ToTensors(query(seeds, key), workers.device());
    });
  };

  at::manual_seed(0);
  const int64_t features = graph.NodeFeatureInfo("features").width;
  const int64_t classes = std::ssize(graph.NodeFeatureInfo("label").classes);
  gannet::GraphModel model;
  model.AddBlock("first", std::make_shared<DotAttention>(features, 8, 8, edge_features, false));
  model.AddBlock("second", std::make_shared<DotAttention>(64, 1, classes, edge_features, true));
  model.to(workers.device());
  const auto loss = [&](const gannet::TensorBatch& batch) {
    return gannet::ClassLoss(model.forward(batch), batch.labels);
  };

  const gannet::FitResult result =
      gannet::Fit(model, gannet::Splits{split("train"), split("val"), split("test")}, loss, workers,
                  {.epochs = 200, .adam = {.learning_rate = 0.01, .weight_decay = 5e-4}});
  if (workers.rank() == 0 && result.test) {
    std::cout << "test accuracy " << result.test->accuracy.value_or(0) << '\n';
  }
  if (argc > 3) {
    gannet::Predictor(model, graph, options, {.workers = workers}).Write({.predictions = argv[3]});
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
