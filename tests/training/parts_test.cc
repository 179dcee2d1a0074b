// The parts of training that need no tensors.

#include <atomic>
#include <future>
#include <numeric>
#include <random>

#include "encoders/number_encoder.h"
#include "gannet/datasets.h"
#include "gannet/loader.h"
#include "tests/training/support.h"
#include "training/distributed/launch_variables.h"
#include "training/inference/layerwise.h"
#include "training/settings/recipes.h"
#include "training/settings/settings_table.h"

namespace gannet::test {
namespace {

using Positions = std::span<const int64_t>;
using Share = std::pair<Ids, RandomKey>;

Share ShareOf(int64_t count, int rank, int workers, const LoaderOptions& options, int64_t step) {
  const auto query = [](Positions positions, const RandomKey& key) {
    return std::make_shared<Share>(Vector(positions), key);
  };
  return *std::static_pointer_cast<Share>(
      internal::AnyLoader({count, query}, rank, workers, options).Get(step));
}

TEST(Loader, AnyNumberOfWorkersSeesEachExampleOnceAndTheSameBatches) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const auto count = static_cast<int64_t>(1 + random() % 40);
    const auto workers = static_cast<int>(1 + random() % 5);
    const LoaderOptions options{.batch_size = static_cast<int64_t>(1 + random() % 12),
                                .seed = random(),
                                .threads = trial % 3};
    const int64_t steps = (count + options.batch_size - 1) / options.batch_size;
    Ids epoch;
    for (int64_t step = steps; step < 2 * steps; ++step) {
      const Share whole = ShareOf(count, 0, 1, options, step);
      Ids joined;
      for (int rank = 0; rank < workers; ++rank) {
        const auto [positions, key] = ShareOf(count, rank, workers, options, step);
        EXPECT_EQ(key, (RandomKey{options.seed, static_cast<uint64_t>(step + 1)}));
        EXPECT_LE(positions.size(), whole.first.size() / workers + 1);
        joined.insert(joined.end(), positions.begin(), positions.end());
      }
      ASSERT_EQ(joined, whole.first);
      epoch.insert(epoch.end(), joined.begin(), joined.end());
    }
    std::ranges::sort(epoch);
    Ids all(count);
    std::iota(all.begin(), all.end(), 0);
    ASSERT_EQ(epoch, all);
  }
  EXPECT_NE(ShareOf(100, 0, 1, {.batch_size = 50}, 0).first,
            ShareOf(100, 0, 1, {.batch_size = 50}, 2).first);
  EXPECT_EQ(ShareOf(9, 1, 2, {.batch_size = 4, .shuffle = false}, 1), Share({6, 7}, {}));
  EXPECT_EQ(ShareOf(int64_t{1} << 40, 0, 1, {.batch_size = 3}, 5).first.size(), 3U);
}

TEST(Loader, ShowsEachWorkerItsWholeStepAndCanKeepStretchesTogether) {
  const Examples<std::shared_ptr<void>> examples{
      .count = 100,
      .step_query = [](auto, auto step,
                       const RandomKey&) { return std::make_shared<Ids>(Vector(step)); },
      .consecutive = true};
  internal::AnyLoader alone(examples, 0, 1, {.batch_size = 7});
  internal::AnyLoader third(examples, 2, 3, {.batch_size = 7});
  Ids all;
  for (int64_t step = 0; step < alone.steps_per_epoch(); ++step) {
    const Ids positions = *std::static_pointer_cast<Ids>(alone.Get(step));
    EXPECT_EQ(*std::static_pointer_cast<Ids>(third.Get(step)), positions);
    EXPECT_EQ(positions.back() - positions.front() + 1, std::ssize(positions));
    all.insert(all.end(), positions.begin(), positions.end());
  }
  EXPECT_FALSE(std::ranges::is_sorted(all));
  std::ranges::sort(all);
  EXPECT_TRUE(std::ranges::equal(all, std::views::iota(0, 100)));
}

TEST(Loader, KeepsTheOrderWhenALaterBatchIsReadyFirst) {
  std::promise<void> third_made;
  const auto query = [&](Positions positions, const RandomKey&) {
    if (positions[0] == 0) {
      EXPECT_EQ(third_made.get_future().wait_for(kPatience), std::future_status::ready);
    }
    if (positions[0] == 2) third_made.set_value();
    return std::make_unique<int64_t>(positions[0]);
  };
  Loader<std::unique_ptr<int64_t>> loader({6, query}, {},
                                          {.batch_size = 1, .shuffle = false, .threads = 3});
  Ids seen;
  for (const auto& batch : loader.Epoch(0)) seen.push_back(*batch);
  EXPECT_THAT(seen, ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST(Loader, RunsAheadOnlySoFarAndThrowsAtTheRightStep) {
  std::atomic<uint64_t> allowed = 0;
  const auto query = [&](Positions, const RandomKey& key) {
    const uint64_t step = key.step - 1;
    EXPECT_LE(step, allowed);
    if (step == 30) throw Error(ErrorCode::kNotFound, "step 30");
    return step;
  };
  Loader<uint64_t> loader({10, query}, {}, {.batch_size = 3, .threads = 2, .prefetch = 2});
  for (int64_t step = 0; step < 30; ++step) {
    allowed = step + 4;
    ASSERT_EQ(loader.Get(step), static_cast<uint64_t>(step));
  }
  allowed = 100;
  EXPECT_TRUE(Fails(ErrorCode::kNotFound, "step 30", [&] { loader.Get(30); }));
  EXPECT_EQ(loader.Get(31), 31U);
  EXPECT_EQ(loader.Get(7), 7U);
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "no examples",
                    [&] { Loader<uint64_t>({0, query}, {}).Get(0); }));
}

TEST(Loader, AddsThreadsWhileTheCallerWaitsUpToItsLimit) {
  constexpr int kMost = 6;
  std::atomic<int> in_flight = 0;
  std::atomic<bool> reached = false;
  const auto query = [&](Positions, const RandomKey& key) {
    const int now = ++in_flight;
    EXPECT_LE(now, kMost);
    if (now == kMost) reached = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    --in_flight;
    return key.step - 1;
  };
  Loader<uint64_t> loader({10, query}, {}, {.batch_size = 3, .most_threads = kMost});
  for (int64_t step = 0; step < 100 || (!reached && step < 5000); ++step) {
    ASSERT_EQ(loader.Get(step), static_cast<uint64_t>(step));
  }
  EXPECT_TRUE(reached);
}

TEST(Launch, TakesTorchrunsOneThreadForNoChoice) {
  const ScopedVariable threads("OMP_NUM_THREADS", "1");
  EXPECT_TRUE(internal::UserChoseThreads());
  const ScopedVariable torchrun("TORCHELASTIC_RUN_ID", "none");
  const ScopedVariable workers("LOCAL_WORLD_SIZE", "2");
  EXPECT_FALSE(internal::UserChoseThreads());
  const ScopedVariable more("OMP_NUM_THREADS", "3");
  EXPECT_TRUE(internal::UserChoseThreads());
}

TEST(Launch, ReadsSlurmsVariablesOnlyUnderSrun) {
  EXPECT_EQ(internal::FirstHost("gpu[07-09,12],login"), "gpu07");
  EXPECT_EQ(internal::FirstHost("rack[2,4]-n[1-8]"), "rack2-n1");
  EXPECT_EQ(internal::FirstHost("a-1,b"), "a-1");

  const ScopedVariable job("SLURM_JOB_ID", "4321");
  const ScopedVariable rank("SLURM_PROCID", "5");
  const ScopedVariable tasks("SLURM_NTASKS", "16");
  EXPECT_FALSE(internal::ReadLaunch().has_value());  // A batch script.
  {
    const ScopedVariable exported("MASTER_ADDR", "n3");
    EXPECT_FALSE(internal::ReadLaunch().has_value());
  }

  const ScopedVariable step_tasks("SLURM_STEP_NUM_TASKS", "8");
  const ScopedVariable local("SLURM_LOCALID", "1");
  const ScopedVariable nodes("SLURM_STEP_NODELIST", "n[3-4]");
  const internal::Launch launch = internal::ReadLaunch().value_or(internal::Launch{});
  EXPECT_EQ(std::tuple(launch.rank, launch.size, launch.local_rank, launch.host),
            std::tuple(5, 8, 1, "n3"));
  const ScopedVariable next_step("SLURM_STEP_ID", "1");
  EXPECT_NE(internal::ReadLaunch().value_or(launch).port, launch.port);

  const ScopedVariable wrong("SLURM_PROCID", "8");
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "SLURM_PROCID must be a number from 0 to 7",
                    internal::ReadLaunch));
}

// A layer here gives a node its own input plus its neighbours'.
TEST(Layerwise, ComputesEachEdgeOnceALayerInBoundedPieces) {
  const Graph graph = Graph::Open(Village{.features = {.name = "features"}}.Store());
  int64_t edges = 0;
  const auto apply = [&](int64_t, const Batch& batch, bool) {
    const Block& block = batch.blocks.at(0);
    EXPECT_LE(block.num_edges() + block.num_rows, 20);
    edges += block.num_edges();
    internal::LayerOutput output{1,
                                 {batch.features.begin(), batch.features.begin() + block.num_rows}};
    for (int64_t row = 0; row < block.num_rows; ++row) {
      for (int64_t e = block.offsets[row]; e < block.offsets[row + 1]; ++e)
        output.values[row] += batch.features[block.columns[e]];
    }
    return output;
  };
  const std::function<float(NodeId, int64_t)> expected = [&](NodeId node, int64_t layer) {
    if (layer < 0) return graph.NodeFeatures(Ids{node}, "features")[0];
    float sum = expected(node, layer - 1);
    for (const NodeId other : graph.Neighbors(Ids{node}).targets) sum += expected(other, layer - 1);
    return sum;
  };
  int64_t rows = 0;
  const auto check = [&](const internal::LayerPiece& piece) {
    for (int64_t row = 0; row < piece.rows; ++row, ++rows) {
      EXPECT_EQ(piece.output.values[row], expected(piece.nodes[row], piece.layer));
    }
  };
  const internal::Inference infer = internal::ByLayer(graph, {.layers = 3, .apply = apply});
  infer({.piece_values = 20}, check);
  EXPECT_EQ(rows, 3 * graph.info().nodes);
  EXPECT_EQ(edges, 3 * graph.info().edges);

  // The last third has no edge to the rest, so no layer needs another node.
  rows = 0;
  infer({.splits = {"test"}, .piece_values = 20}, check);
  EXPECT_EQ(rows, graph.info().nodes);
}

TEST(Layerwise, ALayerInOnePieceGivesTheRowsOfMany) {
  const fs::path folder = NewPath();
  GenerateGraph(folder, {.nodes = 20000, .edges = 60000, .features = 1, .classes = 3});
  const Graph graph = Graph::Open(folder);
  int calls = 0;
  const auto apply = [&](int64_t, const Batch& batch, bool) {
    ++calls;
    const Block& block = batch.blocks.at(0);
    internal::LayerOutput output{1, Array<float>(block.num_rows, 0)};
    for (int64_t row = 0; row < block.num_rows; ++row) {
      output.values[row] = 2 * batch.features.at(row);
      for (int64_t e = block.offsets[row]; e < block.offsets[row + 1]; ++e) {
        output.values[row] += batch.features.at(block.columns[e]);
      }
    }
    return output;
  };
  const auto rows = [&](bool light_edges, const internal::InferenceOptions& options) {
    calls = 0;
    std::vector<std::tuple<std::string, NodeId, float, float>> all;
    const auto take = [&](const internal::LayerPiece& piece) {
      EXPECT_TRUE(!piece.last || piece.rows <= 8192);
      for (int64_t row = 0; piece.last && row < piece.rows; ++row) {
        all.emplace_back(piece.split, piece.nodes[row], piece.output.values[row],
                         options.embeddings ? piece.inputs.at(row) : 0);
      }
    };
    internal::ByLayer(graph, {.layers = 3, .apply = apply, .light_edges = light_edges})(options,
                                                                                        take);
    return all;
  };
  const Ids few{4, 900, 19999};
  for (const internal::InferenceOptions& options : std::vector<internal::InferenceOptions>{
           {}, {.embeddings = true}, {.splits = {"all", "val"}}, {.nodes = few}}) {
    const auto expected = rows(false, options);
    ASSERT_FALSE(expected.empty());
    EXPECT_TRUE(rows(true, options) == expected);
    EXPECT_EQ(calls, 2 + options.splits.size());
  }
}

TEST(NumberEncoder, ARowHasTheInputsOfEachColumnAlone) {
  using internal::NumberDetail;
  using internal::NumberEncoder;
  using internal::NumberRowEncoder;
  // Even, skewed, constant, a flag, and with gaps.
  const auto value = [](int row, int column) {
    const double draw = Draw(row, column);
    const std::array kinds{draw, std::exp(12 * draw), 7.0, std::round(draw),
                           draw < 0.2 ? std::nan("") : draw};
    return kinds.at(DrawBelow(5, column, 99));
  };
  for (const NumberDetail detail :
       {NumberDetail::kOne, NumberDetail::kBoth, NumberDetail::kSteps}) {
    std::vector<NumberEncoder> columns;
    for (int column = 0; column < 37; ++column) {
      std::vector<double> sample(300);
      for (int row = 0; row < 300; ++row) sample[row] = value(row, column);
      columns.push_back(NumberEncoder::Fit(sample, detail));
    }
    NumberRowEncoder together(columns);
    for (int row = 300; row < 330; ++row) {
      std::vector<double> values;
      std::vector<float> expected;
      for (int column = 0; column < 37; ++column) {
        values.push_back(row == 300 ? HUGE_VAL : value(row, column));
        NumberRowEncoder alone(std::span(&columns[column], 1));
        std::ranges::copy(alone.Encode(&values.back()), std::back_inserter(expected));
      }
      const std::span<const float> got = together.Encode(values.data());
      EXPECT_EQ(std::vector(got.begin(), got.end()), expected);
      EXPECT_THAT(expected, testing::Each(testing::AllOf(testing::Ge(-5), testing::Le(5))));
    }
  }
}

TEST(Settings, EveryOneSurvivesTheRecord) {
  const Graph graph = Graph::Open(Village{.edge_features = true}.Store());
  internal::TrainConfig config = internal::Recipe("large", "gatv2", graph);
  config.seed = INT64_MAX;
  config.layer_norm = true;
  const internal::RunRecord record{.settings = internal::EncodeConfig(config),
                                   .notes = {{"epochs", "20"}, {"patience", "2"}}};
  EXPECT_EQ(SettingValues(DecodeConfig(record, "record", nullptr)), SettingValues(config));
  // Stored runs lack it, and must still resume.
  EXPECT_FALSE(record.settings.contains("task"));

  internal::RunRecord wrong = record;
  wrong.settings["hidden"] = "-3";
  EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, "--hidden must be from 1",
                    [&] { DecodeConfig(wrong, "record", nullptr); }));
}

}  // namespace
}  // namespace gannet::test
