// What only real processors show: threads, memory, streams, and the loading of CUDA. These cases
// are too large for the emulator.

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <fstream>

#include "gannet/cuda.h"
#include "gannet/gnn.h"
#include "tests/nn/reference.h"
#include "tests/support/helpers.h"

namespace gannet::test {
namespace {

// The columns are skewed, so that the first ones are hubs.
Adjacency Skewed(int64_t rows, int64_t columns, int64_t degree) {
  return {at::arange(rows + 1) * degree,
          (at::rand({rows * degree}).square() * (columns - 1)).to(at::kInt), columns};
}

TEST(Cuda, EveryOperatorHasAKernelOrThereIsAReason) {
  const CudaStatus& status = LoadCuda();
  ASSERT_EQ(status.loaded, GANNET_HAS_CUDA == 1) << status.problem;
  EXPECT_EQ(status.problem.empty(), status.devices > 0);
  if (status.devices == 0) {
    EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, status.problem,
                      [] { FromRows({{0}}, 1).To(at::kCUDA); }));
  }
  KeyedDropout(at::ones({1}), {0.5});
  int count = 0;
  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    if (!name.name.starts_with("gannet::")) continue;
    const c10::OperatorHandle handle = dispatcher.findSchemaOrThrow(name.name.c_str(), "");
    EXPECT_TRUE(handle.hasKernelForDispatchKey(c10::DispatchKey::CPU)) << name.name;
    EXPECT_EQ(handle.hasKernelForDispatchKey(c10::DispatchKey::CUDA), status.loaded) << name.name;
    ++count;
  }
  EXPECT_EQ(count, 16);
}

TEST(Cuda, AnAdjacencyCopiedOnOneStreamServesAnother) {
  if (TestDevice().is_cpu()) GTEST_SKIP() << "it needs a GPU, and GANNET_TEST_DEVICE=cuda";
  const Adjacency host = Skewed(50000, 50000, 40);
  const at::Tensor values = at::randn({50000, 2, 8});
  const at::Tensor truth = Aggregate(host, values, {}, Reduce::kMax);
  const at::Tensor on_device = OnDevice(values);
  const c10::impl::VirtualGuardImpl cuda(at::kCUDA);
  for (int round = 0; round < 5; ++round) {
    const Adjacency moved = [&] {
      const c10::StreamGuard guard(cuda.getStreamFromGlobalPool(TestDevice()));
      return host.To(TestDevice());
    }();
    EXPECT_TRUE(Aggregate(moved, on_device, {}, Reduce::kMax).cpu().equal(truth));
  }
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "must be on cpu like the other operands",
                    [&] { Aggregate(host, on_device); }));
}

// On the CPU its backward pass takes several stretches, and on a GPU many blocks.
TEST(GatAttention, MatchesTheReferenceOnALargeGraph) {
  at::manual_seed(4);
  at::set_num_threads(1);
  const Operator plain = [](const Setting& on, const Tensors& in) {
    const at::Tensor scores =
        in[0].unsqueeze(1) + AtColumns(on.adjacency, in[1]).view({-1, 30, 16});
    return (at::leaky_relu(scores, 0.2).softmax(1).unsqueeze(3) *
            AtColumns(on.adjacency, in[2]).view({-1, 30, 16, 2}))
        .sum(1);
  };
  ExpectMatch([](auto& on, auto& in) { return GatAttention(on.adjacency, in[0], in[1], in[2]); },
              plain, {Skewed(3000, 4000, 30)},
              {at::randn({3000, 16}), at::randn({4000, 16}), at::randn({4000, 16, 2})});
}

TEST(Gnn, GivesTheSameBitsOnAnyNumberOfThreads) {
  constexpr int64_t kNodes = 3000;
  at::manual_seed(6);
  const Adjacency adjacency = Skewed(kNodes, kNodes, 25).To(TestDevice());
  const Adjacency pattern = Skewed(kNodes, 21, 6).To(TestDevice());
  TensorBatch batch{.shape = BatchShape::kSubGraph,
                    .degrees = adjacency.offsets().diff(),
                    .features = SparseMatrix{pattern, OnDevice(at::randn({pattern.num_edges()}))},
                    .seed_positions = OnDevice(at::arange(kNodes)),
                    .adjacencies = {adjacency},
                    .edge_features = {OnDevice(at::randn({adjacency.num_edges(), 2}))}};
  for (const LayerKind kind :
       {LayerKind::kGat, LayerKind::kGatV2, LayerKind::kGcn, LayerKind::kSage}) {
    for (const bool extras : {false, true}) {
      GnnOptions options{.kind = kind, .in_features = 21, .classes = 13, .hidden = 5, .heads = 8};
      options.layer_norm = options.residual = options.sampled = extras;
      options.edge_features = extras && options.HasAttention() ? 2 : 0;
      options.dropout = {0.3, 0.3, extras ? 0 : 0.3};
      options.output_heads = extras ? 2 : 1;
      if (!options.HasAttention()) options.hidden = 40;
      Gnn model(options);
      model->to(TestDevice());
      const auto step = [&](int threads) {
        at::set_num_threads(threads);
        model->zero_grad();
        const at::Tensor logits = model(batch);
        logits.backward(logits.detach());
        Tensors results{logits.flatten()};
        for (const at::Tensor& one : model->parameters()) results.push_back(one.grad().flatten());
        return at::cat(results);
      };
      const at::Tensor truth = step(1);
      EXPECT_TRUE(step(2).equal(truth) && step(5).equal(truth))
          << "kind " << static_cast<int>(kind) << ", extras " << extras;
    }
  }
}

int64_t Megabytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  int64_t kilobytes = -1;
  for (std::string word; status >> word;) {
    if (word == field) status >> kilobytes;
  }
  return kilobytes / 1024;
}

TEST(GatConv, NeedsLittleMemoryForAMillionEdgesAndNoMoreAtLaterSteps) {
  if (!TestDevice().is_cpu()) GTEST_SKIP() << "it measures the host's memory";
  at::set_num_threads(2);
  const TensorBlock block{Skewed(10000, 10000, 100)};
  const at::Tensor x = at::randn({10000, 64});
  const at::Tensor grad = at::randn({10000, 512});
  GatConv conv(GatConvOptions{.in_features = 64, .out_features = 64, .heads = 8});
  ASSERT_TRUE(std::ofstream("/proc/self/clear_refs") << 5 << std::flush);  // Resets the peak.
  const int64_t before = Megabytes("VmRSS:");
  std::vector<int64_t> peaks;
  for (int step = 0; step < 6; ++step) {
    conv(x, block).backward(grad);
    peaks.push_back(Megabytes("VmHWM:") - before);
  }
  EXPECT_LT(peaks.back(), 300);
  EXPECT_LT(peaks.back() - peaks[1], 10);
}

}  // namespace
}  // namespace gannet::test
