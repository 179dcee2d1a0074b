// Many threads through every part of the client and the server that they share. ./run tsan runs
// these under ThreadSanitizer.

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <optional>
#include <random>
#include <thread>

#include "base/files.h"
#include "base/parallel.h"
#include "base/temporary_folder.h"
#include "gannet/blocks.h"
#include "gannet/graph_builder.h"
#include "gannet/server.h"

namespace gannet::test {
namespace {

constexpr int kNodes = 600;
constexpr int kWidth = 512;  // So that replies are large enough to be pooled.
constexpr std::chrono::minutes kPatience(5);

class Concurrency : public testing::Test {
 protected:
  Concurrency() {
    GraphBuilder builder(folder_, {2, {{.name = "x", .width = kWidth}}});
    for (NodeId node = 0; node < kNodes; ++node) {
      const std::array<NodeId, 2> row{node, -node};
      builder.AddNode({.id = node, .features = std::array{FeatureValue::Numbers(0, row)}});
      for (NodeId i = 1; i <= 6; ++i) builder.AddEdge({node, (node * i + i) % kNodes});
    }
    builder.Finish();
    local_ = Graph::Open(folder_, {.threads = 3});
  }

  static ServerOptions Options(std::vector<int> shards) {
    return {.shards = std::move(shards),
            .threads = 3,
            .log = [](const std::string&) {},
            .log_calls = true};
  }

  // Six threads share `graph` and check what it gives, until `meanwhile` returns.
  void Load(const Graph& graph, const std::function<void()>& meanwhile) {
    std::vector<std::jthread> threads;
    for (uint64_t seed = 0; seed < 6; ++seed) {
      threads.emplace_back([&, seed](const std::stop_token& stop) {
        std::mt19937_64 random(seed);
        for (; !stop.stop_requested(); ++batches_) Batch(graph, random);
      });
    }
    meanwhile();
  }

  void AwaitBatches(int count) {
    for (const int goal = batches_ + count; batches_ < goal;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

  void Batch(const Graph& graph, std::mt19937_64& random) const {
    std::vector<NodeId> seeds(12);
    for (NodeId& seed : seeds) seed = static_cast<NodeId>(random() % kNodes);
    const BlockOptions options{.fanouts = {3, 2}, .key = {random()}};
    const Blocks sample = SampleBlocks(graph, seeds, options);
    EXPECT_TRUE(sample.nodes == SampleBlocks(*local_, seeds, options).nodes);
    const Array<float> rows = graph.NodeFeatures(sample.nodes, "x");
    for (size_t i = 0; i < sample.nodes.size(); ++i) EXPECT_EQ(rows[i * kWidth], sample.nodes[i]);
    EXPECT_THROW(graph.Degrees(std::array<NodeId, 2>{0, kNodes}), Error);
    EXPECT_LE(graph.cache_stats().bytes, connect_.cache_bytes);
  }

  internal::TemporaryFolder scratch_{std::filesystem::temp_directory_path()};
  std::filesystem::path folder_ = scratch_.path() / "graph";
  std::optional<Graph> local_;
  // The cache holds a sixth of the rows.
  ConnectOptions connect_{kPatience, [](const std::string&) {}, 256 << 10};
  std::atomic<int> batches_ = 0;
};

TEST_F(Concurrency, ThreadsShareOneGraphWhileReplicasComeAndGo) {
  const Server even(folder_, Options({0}));
  const Server odd(folder_, Options({1}));
  std::optional<Server> replica(std::in_place, folder_, Options({}));
  ServerOptions again = Options({});
  again.listen = replica->address();
  Load(Graph::Connect({even.address(), odd.address(), again.listen}, connect_), [&] {
    for (int round = 0; round < 2; ++round) {
      AwaitBatches(30);
      replica.reset();
      AwaitBatches(10);
      replica.emplace(folder_, again);
    }
    AwaitBatches(30);
  });
}

TEST_F(Concurrency, ThreadsShareAServerThatIsOftenFull) {
  ServerOptions options = Options({});
  options.max_calls = 4;
  options.metrics = "127.0.0.1:0";
  const Server server(folder_, options);
  Load(Graph::Connect({server.address()}, connect_), [&] { AwaitBatches(60); });
}

TEST(ParallelInOrder, ConsumesEachPieceOnceAndInOrder) {
  std::vector<int64_t> made(5000);
  std::vector<int64_t> consumed;
  internal::ParallelInOrder(
      std::ssize(made), 4, [&](int64_t i) { made[i] = i + 1; },
      [&](int64_t i) { consumed.push_back(made[i]); });
  EXPECT_EQ(consumed, made);
}

TEST_F(Concurrency, CallsExpireWhileOthersGoOn) {
  const Server server(folder_, Options({}));
  Load(Graph::Connect({server.address()}, connect_), [&] {
    // Short enough that most calls expire: before, during or after the work.
    const BlockOptions heavy{std::vector<int64_t>(64, 10), Strategy::kUniformWithReplacement};
    for (int timeout = 2; timeout <= 60; timeout += 3) {
      try {
        SampleBlocks(Graph::Connect({server.address()}, {std::chrono::milliseconds(timeout)}),
                     local_->Nodes(), heavy);
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::kUnavailable);
      }
    }
    AwaitBatches(10);
  });
}

// Shows that ./run tsan would see a race on the threads that serve calls.
TEST_F(Concurrency, DISABLED_PlantedRace) {
  int unguarded = 0;
  const ServerOptions options{.log = [&](const std::string&) { ++unguarded; }, .log_calls = true};
  const Server one(folder_, options);
  const Server two(folder_, options);
  Load(Graph::Connect({one.address(), two.address()}, connect_), [&] { AwaitBatches(200); });
}

}  // namespace
}  // namespace gannet::test
