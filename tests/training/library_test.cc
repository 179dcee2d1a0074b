// The public training interface, with a model of the test's own.

#include <torch/nn/module.h>
#include <torch/optim/adam.h>

#include <csignal>

#include "gannet/data_parallel.h"
#include "gannet/embeddings.h"
#include "gannet/fit.h"
#include "gannet/ops.h"
#include "tests/support/programs.h"
#include "tests/training/on_workers.h"
#include "training/run/run_record.h"

namespace gannet::test {
namespace {

using Positions = std::span<const int64_t>;

struct Points {
  at::Tensor ids;
  at::Tensor x;
  at::Tensor labels;
  RandomKey key;
};

// Every fourth has no label.
Examples<Points> PointsOf(int64_t count) {
  return {count, [](Positions positions, const RandomKey& key) {
            const at::Tensor ids =
                at::tensor(at::IntArrayRef(positions.data(), positions.size()), at::kLong);
            const at::Tensor x = (ids.unsqueeze(1) * at::arange(1, 5)).to(at::kFloat).sin();
            return Points{
                ids, x, x.select(1, 0).gt(0).to(at::kLong).masked_fill(ids.remainder(4).eq(3), -1),
                key};
          }};
}

struct Model : torch::nn::Module {
  explicit Model(uint64_t seed, int64_t hidden = 6) {
    at::manual_seed(seed);
    first = register_parameter("first", at::randn({4, hidden}));
    never_used = register_parameter("never_used", at::randn({3}));
    for_point_zero = register_parameter("for_point_zero", at::randn({2}));
    second = register_parameter("second", at::randn({hidden, 2}));
    scale = register_buffer("scale", at::rand({1}) + 0.5);
  }

  Loss LossOf(const Points& points) {
    ++calls;
    at::Tensor hidden =
        KeyedDropout(points.x.mm(first).tanh(), {is_training() ? 0.3 : 0, points.key, points.ids});
    hidden = at::dropout(hidden, plain_dropout, is_training());
    at::Tensor logits = hidden.mm(second) * scale;
    const at::Tensor zero = points.ids.eq(0);
    if (zero.any().item<bool>()) logits = logits + zero.unsqueeze(1) * for_point_zero;
    return ClassLoss(logits, points.labels);
  }

  at::Tensor first, never_used, for_point_zero, second, scale;
  double plain_dropout = 0;
  int calls = 0;
};

FitResult Train(Model& model, const Workers& workers, FitOptions options) {
  options.loader.batch_size = 8;
  options.adam = {.learning_rate = 0.05, .weight_decay = 0.01};
  return Fit(
      model, Splits{PointsOf(41), PointsOf(13)},
      [&](const Points& points) { return model.LossOf(points); }, workers, options);
}

testing::AssertionResult Close(const torch::nn::Module& a, const torch::nn::Module& b,
                               double tolerance) {
  for (const auto& item : a.named_parameters()) {
    if (at::allclose(item.value(), b.named_parameters()[item.key()], 0, tolerance)) continue;
    return testing::AssertionFailure() << item.key() << " differs";
  }
  return testing::AssertionSuccess();
}

// A loop of the user's own, beside plain LibTorch on the whole batches.
void ExpectTheGradientsOfOneWorker(const Workers& workers, int64_t count) {
  Model model(workers.rank());
  Model alone(0);
  DataParallel parallel(model, workers, {.bucket_bytes = 60});
  EXPECT_TRUE(model.scale.equal(alone.scale));
  Loader<Points> shares(PointsOf(count), workers, {.batch_size = 8});
  Loader<Points> batches(PointsOf(count), Workers(), {.batch_size = 8});
  for (int64_t step = 0; step < 8; ++step) {
    const StepResult result =
        parallel.Backward(model.LossOf(shares.Get(step)), step == 5 && workers.rank() == 1);
    const Loss whole = alone.LossOf(batches.Get(step));
    EXPECT_EQ(result.count, whole.count);
    EXPECT_EQ(result.stop, step == 5);
    alone.zero_grad();
    if (whole.count > 0) {
      (whole.sum / whole.count).backward();
      EXPECT_NEAR(result.loss, whole.sum.item<double>() / static_cast<double>(whole.count), 1e-6);
    }
    for (const auto& item : alone.named_parameters()) {
      const at::Tensor ours = model.named_parameters()[item.key()].grad();
      ASSERT_EQ(ours.defined(), item.value().grad().defined()) << item.key() << " at " << step;
      EXPECT_TRUE(!ours.defined() || at::allclose(ours, item.value().grad(), 0, 1e-6))
          << item.key();
    }
  }
}

TEST(DataParallel, UnevenAndEmptySharesGiveTheGradientsOfOneWorker) {
  OnWorkers(2, [](const Workers& workers, const fs::path&) {
    ExpectTheGradientsOfOneWorker(workers, 9);
  });
  OnWorkers(3, [](const Workers& workers, const fs::path&) {
    ExpectTheGradientsOfOneWorker(workers, 1);

    // Three of five are right.
    Model model(0);
    const auto constant = [](const Points& points) {
      return ClassLoss(at::eye(2).narrow(0, 0, 1).expand({points.ids.numel(), 2}),
                       points.ids.ge(3).to(at::kLong));
    };
    const Score score = Evaluate(model, PointsOf(5), constant, workers, {.batch_size = 4});
    EXPECT_EQ(score.count, 5);
    EXPECT_EQ(score.accuracy, 0.6);

    Model other(0, workers.rank() == 2 ? 7 : 6);
    EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, "workers 0 and 2 have different models",
                      [&] { DataParallel(other, workers); }));
  });
}

TEST(Fit, FourWorkersTakeTheStepsOfOneAndSaveTheSameKeys) {
  OnWorkers(4, [](const Workers& workers, const fs::path& shared) {
    const auto losses = [](Model& model, const Workers& team, const fs::path& folder) {
      std::vector<double> seen;
      Train(model, team,
            {.epochs = 4, .run = {folder}, .on_step = [&](const Steps& step, const Progress&) {
               seen.push_back(step.loss);
             }});
      EXPECT_GT(model.calls, 0);
      return seen;
    };
    Model together(workers.rank());
    Model alone(0);
    const fs::path own = NewPath();
    const std::vector<double> expected = losses(alone, Workers(), own);
    EXPECT_EQ(expected.size(), 24U);
    EXPECT_THAT(losses(together, workers, shared),
                testing::Pointwise(testing::DoubleNear(1e-4), expected));
    EXPECT_TRUE(Close(together, alone, 1e-4));
    if (workers.rank() != 0) return;
    const auto keys = [](const fs::path& run) {
      return Vector(
          std::views::keys(internal::ReadSafetensors(run / internal::kCheckpointFile).tensors));
    };
    EXPECT_EQ(keys(shared), keys(own));
    EXPECT_THAT(keys(shared),
                testing::IsSupersetOf({"model/first", "model/scale", "optimizer/first/mean"}));
  });
}

TEST(Fit, ResumesBitForBitAfterAnyStep) {
  const auto model_of = [](uint64_t seed) {
    auto model = std::make_shared<Model>(seed);
    model->plain_dropout = 0.2;
    return model;
  };
  const auto straight = model_of(0);
  const fs::path whole = NewPath();
  Train(*straight, {}, {.epochs = 2, .run = {whole}});
  for (const int64_t last : {1, 5, 6, 11}) {
    const fs::path run = NewPath();
    const auto interrupt = [&](const Steps&, const Progress& progress) {
      if (progress.step == last) std::raise(SIGTERM);
    };
    EXPECT_TRUE(Fails(ErrorCode::kUnavailable, "signal", [&] {
      Train(*model_of(0), {}, {.epochs = 2, .run = {run}, .on_step = interrupt});
    }));
    const auto resumed = model_of(1);
    int64_t steps = 0;
    Train(*resumed, {},
          {.epochs = 2,
           .run = {run, ExistingRun::kResume},
           .on_step = [&](const Steps&, const Progress&) { ++steps; }});
    EXPECT_EQ(steps,
              last == 6 ? 6 : 11 - last);  // At an epoch's end, the validation sees the signal.
    EXPECT_TRUE(Close(*resumed, *straight, 0));
    EXPECT_EQ(Read(run / "metrics.jsonl"), Read(whole / "metrics.jsonl"));
  }
}

TEST(Fit, SavesOnAnyErrorAndResumesOnlyOnTheSameGraph) {
  const fs::path run = NewPath();
  const auto fit = [&](const Graph& graph, int calls) {
    Model model(0);
    Examples<Points> examples = PointsOf(8);
    examples.graph = graph;
    const auto loss = [&](const Points& points) {
      if (model.calls == calls) throw Error(ErrorCode::kInternal, "the user's own");
      return model.LossOf(points);
    };
    Fit(model, Splits{examples}, loss, {}, {.epochs = 9, .run = {run, ExistingRun::kResume}});
    return model.calls;
  };
  EXPECT_TRUE(Fails(ErrorCode::kInternal, "the user's own", [&] { fit(Make({{0, 1}}), 5); }));
  EXPECT_TRUE(
      Fails(ErrorCode::kFailedPrecondition, "cannot resume", [&] { fit(Make({{1, 0}}), -1); }));
  EXPECT_EQ(fit(Make({{0, 1}}, 2), -1), 4 + 1);  // The steps that were left, and the final score.
}

TEST(Run, KeepsItsLastCheckpointWhenTheWeightsAreNotFinite) {
  const fs::path folder = NewPath();
  Model model(0);
  gannet::Run run(model, {}, {}, {folder});
  run.Save();
  const std::string saved = Read(folder / "checkpoint.safetensors");
  model.first.detach().fill_(NAN);
  EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, "overflowed", [&] { run.Save(); }));
  EXPECT_TRUE(Read(folder / "checkpoint.safetensors") == saved);
}

TEST(Fit, TakesALossThatIsNotAClassifiers) {
  Model model(0);
  const auto squares = [&](const Points& points) {
    return Loss{points.x.mm(model.first).square().sum(), points.ids.numel()};
  };
  const FitResult result = Fit(model, Splits{PointsOf(20), PointsOf(5)}, squares, {},
                               {.epochs = 150, .adam = {0.05}, .run = {NewPath()}});
  EXPECT_LT(result.train.loss, result.progress.epochs[0].loss / 100);
  EXPECT_EQ(result.train.accuracy, std::nullopt);
  EXPECT_TRUE(model.never_used.equal(Model(0).never_used));
}

TEST(ClassLoss, LeavesOutRowsWithoutLabels) {
  const at::Tensor logits = at::tensor({0.0F, std::log(3.0F), 9.0F, 9.0F}).view({2, 2});
  const auto expect = [](const Loss& loss, double sum, int64_t count) {
    EXPECT_NEAR(loss.sum.item<double>(), sum, 1e-6);
    EXPECT_EQ(loss.count, count);
  };
  expect(ClassLoss(logits, at::tensor({0, -1}, at::kLong)), std::log(4), 1);
  expect(ClassLoss(logits, at::tensor({1, 0, -1, -1}).view({2, 2})),
         (std::log(2) + std::log(4)) / 2, 1);
  expect(ClassLoss(logits[0], at::tensor({1.0F, 1.0F})), std::log(2) + std::log(4.0 / 3), 2);
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "got logits [2, 2]",
                    [&] { ClassLoss(logits, at::zeros({3}, at::kLong)); }));
}

TEST(Adam, TakesLibTorchsStepsWhenSomeParametersRest) {
  Model ours(0);
  Model theirs(0);
  Adam adam(ours, {0.05, 0.1});
  torch::optim::Adam reference(theirs.parameters(),
                               torch::optim::AdamOptions(0.05).weight_decay(0.1));
  for (int step = 0; step < 10; ++step) {
    reference.zero_grad();
    for (const Model* model : {&ours, &theirs}) {
      (step % 3 == 0 ? model->first.sin().mm(model->second) : model->first.sin()).sum().backward();
    }
    adam.Step();
    reference.step();
  }
  EXPECT_TRUE(Close(ours, theirs, 1e-5));
}

TEST(Adam, MovesOnlyTheRowsOfEmbeddingsThatAStepUsed) {
  Embeddings table(5, 3);
  DataParallel parallel(table, Workers());
  Adam adam(table, {.weight_decay = 0.1});
  const auto moved_by = [&](const std::vector<int64_t>& rows) {
    const at::Tensor before = table.weight.clone();
    parallel.Backward({table.forward(at::tensor(rows)).sum(), 1});
    adam.Step();
    return table.weight.ne(before).any(1).nonzero().flatten();
  };
  EXPECT_TRUE(moved_by({3, 1, 3}).equal(at::tensor({1L, 3L})));
  EXPECT_TRUE(moved_by({0}).equal(at::tensor({0L})));
}

TEST(Weights, LoadWholeOrNotAtAll) {
  const fs::path file = NewPath();
  SaveWeights(Model(1), file);
  Model loaded(2);
  LoadWeights(loaded, file);
  EXPECT_TRUE(Close(loaded, Model(1), 0));

  Model other(2, 5);
  EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, "first must be F32 [4, 5], got F32 [4, 6]",
                    [&] { LoadWeights(other, file); }));
  EXPECT_TRUE(Close(other, Model(2, 5), 0));

  const std::string whole = Read(file);
  for (size_t size = 0; size < whole.size(); size += 29) {
    Write(file, whole.substr(0, size));
    ASSERT_TRUE(Fails(ErrorCode::kDataLoss, "damaged", [&] { LoadWeights(loaded, file); }));
  }
}

}  // namespace
}  // namespace gannet::test
