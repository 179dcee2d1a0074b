// How a model of links computes its scores.

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <numeric>

#include "gannet/edge_model.h"
#include "tests/training/support.h"
#include "training/edges/in_turn.h"

namespace gannet::test {
namespace {

TEST(EdgeModel, SumsDenseInputsFirstAndGivesTheScoresOfSparseOnes) {
  const EdgeSet edges(Graph::Open(Generated(70)));
  const Examples<EdgeBatch> examples = edges.Batches({.fanouts = {4, 3}, .negatives = 20}).train;
  const Ids positions{3, 500, 7000};
  const EdgeBatch dense = examples.step_query(positions, positions, {1, 2});
  EdgeBatch sparse = dense;
  const at::Tensor csr = std::get<at::Tensor>(dense.nodes.features).to_sparse_csr();
  sparse.nodes.features =
      SparseMatrix{Adjacency(csr.crow_indices(), csr.col_indices(), csr.size(1)), csr.values()};

  for (const bool embeddings : {false, true}) {
    at::manual_seed(0);
    EdgeModel model(edges, EdgeModelOptions{.embeddings = embeddings, .input_dropout = 0.3});
    const auto results = [&](const EdgeBatch& batch) {
      model->zero_grad();
      const at::Tensor scores = model->forward(batch);
      scores.log_softmax(1).select(1, 0).sum().backward();
      std::vector all{scores.detach().exp()};
      for (const at::Tensor& weight : model->parameters()) {
        if (weight.grad().defined()) all.push_back(weight.grad().to_dense().clone());
      }
      return all;
    };
    const std::vector<at::Tensor> got = results(dense);
    const std::vector<at::Tensor> expected = results(sparse);
    ASSERT_EQ(got.size(), expected.size());
    EXPECT_GT(expected[1].abs().max().item<float>(), 0.01);
    for (size_t i = 0; i < got.size(); ++i) {
      EXPECT_TRUE(got[i].allclose(expected[i], 1e-3, 1e-4)) << i;
    }
  }
}

TEST(InTurn, UsesEachResultInOrderAndStopsAtAnError) {
  at::set_num_threads(3);
  for (const int64_t bad : {-1, 0, 37, 199}) {
    Ids used;
    const auto compute = [&](int64_t thread, int64_t job) {
      EXPECT_LT(thread, 3);
      if (job == bad) throw std::runtime_error("bad job");
      return at::full({1 + job % 7 * 3000}, job, at::kLong);
    };
    const auto use = [&](int64_t job, const at::Tensor& result) {
      EXPECT_EQ(result[0].item<int64_t>(), job);
      used.push_back(job);
    };
    if (bad < 0) {
      internal::InTurn(200, 3, compute, use);
      EXPECT_EQ(used.size(), 200);
    } else {
      EXPECT_THROW(internal::InTurn(200, 3, compute, use), std::runtime_error);
      EXPECT_LE(std::ssize(used), bad);
    }
    Ids ascending(used.size());
    std::iota(ascending.begin(), ascending.end(), 0);
    EXPECT_EQ(used, ascending);
  }
}

}  // namespace
}  // namespace gannet::test
