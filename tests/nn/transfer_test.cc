// Getting batches to the device, and numbers back.

#include "ops/transfer.h"
#include "gannet/tensor_batch.h"

#include <ATen/ATen.h>
#include <c10/core/CachingDeviceAllocator.h>

#include <future>
#include <numeric>

#include "gannet/task.h"
#include "tests/nn/reference.h"
#include "tests/support/model_graph.h"
#include "training/inputs/device_features.h"
#include "training/inputs/device_sparse_features.h"

namespace gannet::test {
namespace {

// Gathers the rows {id, -id}, checks them, and returns how many had to be read.
int64_t RowsRead(internal::DeviceFeatures& features, const Ids& nodes) {
  int64_t count = 0;
  const at::Tensor got = features.Gather(nodes, [&](std::span<const int64_t> places) {
    count = std::ssize(places);
    Array<float> rows;
    for (const int64_t place : places) {
      rows.insert(rows.end(),
                  {static_cast<float>(nodes[place]), -static_cast<float>(nodes[place])});
    }
    return rows;
  });
  const at::Tensor ids = at::tensor(nodes).to(at::kFloat);
  EXPECT_EQ(got.device(), TestDevice());
  EXPECT_TRUE(got.cpu().equal(at::stack({ids, -ids}, 1)));
  return count;
}

Ids IdsFrom(int64_t first, int64_t count) {
  Ids ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

TEST(DeviceFeatures, ReadsEachRowOnceIfAllFit) {
  internal::DeviceFeatures features(TestDevice(), 100, 2);
  EXPECT_EQ(RowsRead(features, {}), 0);
  EXPECT_EQ(RowsRead(features, IdsFrom(-50, 60)), 60);
  EXPECT_EQ(RowsRead(features, IdsFrom(-10, 60)), 40);
  EXPECT_EQ(RowsRead(features, IdsFrom(-50, 100)), 0);
}

TEST(DeviceFeatures, TheHottestRowsDisplaceThoseThatCameFirstAndThenStay) {
  internal::DeviceFeatures features(TestDevice(), 50, 2);
  RowsRead(features, IdsFrom(1000, 50));
  for (int64_t batch = 0; batch < 40; ++batch) {
    const int64_t hot_ones_read = RowsRead(features, IdsFrom(0, 30));
    EXPECT_TRUE(batch < 3 || hot_ones_read == 0) << batch;
    RowsRead(features, IdsFrom(2000 + 20 * batch, 20));
  }
}

void AskFromThreeThreads(const std::function<void(const Ids& nodes)>& gather) {
  const auto ask = [&](uint64_t seed) {
    Dice dice(seed);
    for (int batch = 0; batch < 100; ++batch) {
      Ids nodes(dice.Below(100));
      for (int64_t& node : nodes) node = dice.Below(1 + dice.Below(250));
      gather(nodes);
    }
  };
  std::vector<std::future<void>> threads;
  for (const uint64_t seed : {1, 2, 3}) {
    threads.push_back(std::async(std::launch::async, ask, seed));
  }
  for (std::future<void>& thread : threads) thread.get();
}

TEST(DeviceFeatures, GivesTheRightRowsToManyThreadsAtAnySize) {
  for (const int64_t rows : {1, 7, 64, 300}) {
    internal::DeviceFeatures features(TestDevice(), rows, 2);
    AskFromThreeThreads([&](const Ids& nodes) { RowsRead(features, nodes); });
  }
}

// A node's row has node % 4 entries.
SparseRows SparseRowsOf(const Ids& nodes) {
  SparseRows rows{.offsets = {0}};
  std::vector<float> values;
  for (const int64_t node : nodes) {
    for (int64_t entry = 0; entry < node % 4; ++entry) {
      rows.indices.push_back(node % 5 + 2 * entry);
      values.push_back(static_cast<float>(10 * node + entry));
    }
    rows.offsets.push_back(std::ssize(values));
  }
  const auto bytes = std::as_bytes(std::span(values));
  rows.bytes.insert(rows.bytes.end(), bytes.begin(), bytes.end());
  return rows;
}

int64_t RowsRead(internal::DeviceSparseFeatures& features, const Ids& nodes) {
  Ids read;
  const SparseMatrix got = features.Gather(nodes, [&](std::span<const int64_t> places) {
    for (const int64_t place : places) read.push_back(nodes[place]);
    return SparseRowsOf(read);
  });
  const SparseMatrix truth = ToTensors(SparseRowsOf(nodes), 9);
  EXPECT_EQ(got.pattern.device(), TestDevice());
  EXPECT_EQ(got.pattern.num_columns(), 9);
  EXPECT_TRUE(got.pattern.offsets().cpu().equal(truth.pattern.offsets()));
  EXPECT_TRUE(got.pattern.columns().cpu().equal(truth.pattern.columns()));
  EXPECT_TRUE(got.values.cpu().equal(truth.values));
  return std::ssize(read);
}

TEST(DeviceSparseFeatures, ReadsEachRowOnceWhileThereIsRoom) {
  internal::DeviceSparseFeatures features(TestDevice(), 150, 9);
  EXPECT_EQ(RowsRead(features, {}), 0);
  EXPECT_EQ(RowsRead(features, IdsFrom(0, 60)), 60);
  EXPECT_EQ(RowsRead(features, IdsFrom(40, 60)), 40);
  EXPECT_EQ(RowsRead(features, IdsFrom(0, 100)), 0);
  EXPECT_EQ(RowsRead(features, IdsFrom(0, 104)), 4);
  EXPECT_EQ(RowsRead(features, IdsFrom(0, 104)), 3);
}

TEST(DeviceSparseFeatures, GivesTheRightRowsToManyThreadsAtAnySize) {
  for (const int64_t entries : {1, 7, 64, 500}) {
    internal::DeviceSparseFeatures features(TestDevice(), entries, 9);
    AskFromThreeThreads([&](const Ids& nodes) { RowsRead(features, nodes); });
  }
}

TEST(PendingNumber, IsTheNumberOfATensorWithAGradient) {
  const at::Tensor sum = OnDevice(at::arange(5, at::kFloat)).requires_grad_().sum();
  EXPECT_EQ(internal::PendingNumber(sum).Read(), 10);
}

TEST(Upload, ManyBatchesReserveTheMemoryOfAFew) {
  if (TestDevice().is_cpu()) GTEST_SKIP() << "it needs a GPU, and GANNET_TEST_DEVICE=cuda";
  const at::Tensor batch = at::ones({16 << 20}, at::kByte);
  const auto reserved = [] {
    return at::getDeviceAllocator(at::kCUDA)
        ->getDeviceStats(TestDevice().index())
        .reserved_bytes[0]
        .current;
  };
  const auto step = [&] {
    EXPECT_EQ(internal::Uploaded(TestDevice(), batch).max().item<int>(), 1);
  };
  step();
  const int64_t before = reserved();
  for (int round = 0; round < 64; ++round) step();
  EXPECT_LE(reserved() - before, 3 * batch.numel());
}

TEST(Tasks, TakeTheirTargetsOnTheCpuOrTheDevice) {
  if (TestDevice().is_cpu()) GTEST_SKIP() << "it needs a GPU, and GANNET_TEST_DEVICE=cuda";
  const std::vector<std::pair<std::shared_ptr<const Task>, at::Tensor>> cases{
      {Classification({.classes = {"a", "b"}}), at::tensor({1L, -1L, 0L})},
      {Classification({.width = 2, .classes = {"a", "b"}}),
       at::tensor({1L, 1L, -1L, -1L, 0L, 1L}).view({3, 2})},
      {Regression({.width = 1}), at::tensor({0.5, std::nan(""), 2.0})},
      {LinkPrediction(), at::tensor({1L, 1L, 1L})}};
  const at::Tensor outputs = at::randn({3, 2});
  for (const auto& [task, targets] : cases) {
    const Loss truth = task->LossOf(outputs, targets);
    for (const at::Tensor& given : {targets, OnDevice(targets)}) {
      const Loss loss = task->LossOf(OnDevice(outputs), given);
      EXPECT_EQ(loss.count, truth.count);
      EXPECT_NEAR(loss.sum.item<double>(), truth.sum.item<double>(), 1e-5);
    }
  }
}

}  // namespace
}  // namespace gannet::test
