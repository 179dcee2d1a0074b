// The training loop on the device, where a step's loss is read some steps later.

#include "gannet/fit.h"

#include <ATen/ATen.h>
#include <torch/nn/module.h>

#include <limits>

#include "gannet/data_parallel.h"
#include "tests/nn/reference.h"
#include "tests/support/model_graph.h"

namespace gannet::test {
namespace {

class LateLosses : public testing::Test {
 protected:
  static constexpr int64_t kStepsInAnEpoch = 12;

  struct Line : torch::nn::Module {
    Loss LossOf(const at::Tensor& x) {
      const bool spoiled = ++calls == spoiled_call;
      const double factor = spoiled ? std::numeric_limits<double>::quiet_NaN() : 1;
      return {(slope * OnDevice(x) - 3).square().sum() * factor, x.numel()};
    }

    at::Tensor slope = register_parameter("slope", OnDevice(at::zeros({1})));
    int64_t calls = 0;
    int64_t spoiled_call = 0;
  };

  static Examples<at::Tensor> Numbers() {
    return {kStepsInAnEpoch, [](std::span<const int64_t> positions, const RandomKey& /*key*/) {
              return at::full({1}, static_cast<double>(positions[0] + 1));
            }};
  }

  static Workers OnTheDevice() {
    static const Workers kWorkers =
        TestDevice().is_cpu() ? Workers() : Workers::Join({.device = DeviceKind::kCuda});
    return kWorkers;
  }

  static FitResult Train(Line& line, FitOptions options) {
    options.epochs = 2;
    options.loader.batch_size = 1;
    options.final_scores = [] { return std::map<std::string, Score>(); };
    return Fit(
        line, Splits{Numbers()}, [&](const at::Tensor& x) { return line.LossOf(x); }, OnTheDevice(),
        options);
  }
};

TEST_F(LateLosses, AreThoseOfALoopThatWaits) {
  Line waiting;
  DataParallel parallel(waiting, OnTheDevice());
  Adam adam(waiting);
  Loader<at::Tensor> loader(Numbers(), OnTheDevice(), {.batch_size = 1});
  std::vector<double> expected;
  for (int64_t step = 0; step < 2 * kStepsInAnEpoch; ++step) {
    expected.push_back(parallel.Backward(waiting.LossOf(loader.Get(step))).loss);
    adam.Step();
  }

  Line line;
  std::vector<double> losses;
  Ids ahead;
  const auto on_step = [&](const Steps& step, const Progress& progress) {
    losses.push_back(step.loss);
    ahead.push_back(line.calls - progress.step);
  };
  Train(line, {.on_step = on_step});
  EXPECT_EQ(losses, expected);
  EXPECT_TRUE(line.slope.equal(waiting.slope));
  EXPECT_EQ(ahead.at(4) > 0, RunsCudaKernels());
  EXPECT_EQ(ahead.at(kStepsInAnEpoch - 1), 0);
}

TEST_F(LateLosses, AreCountedBeforeAnyCheckpoint) {
  Line straight;
  const double loss = Train(straight, {}).progress.epochs.at(0).loss;
  for (const int64_t last : {2, 5, 11, 15}) {
    const std::filesystem::path run = NewPath();
    const auto fail = [&](const Steps& /*step*/, const Progress& progress) {
      if (progress.step == last) throw Error(ErrorCode::kUnavailable, "enough");
    };
    Line stopped;
    EXPECT_TRUE(Fails(ErrorCode::kUnavailable, "enough", [&] {
      Train(stopped, {.run = {run}, .checkpoint_steps = 8, .on_step = fail});
    }));
    Line resumed;
    EXPECT_EQ(Train(resumed, {.run = {run, ExistingRun::kResume}}).progress.epochs.at(0).loss,
              loss);
    EXPECT_EQ(stopped.calls + resumed.calls, straight.calls);
    EXPECT_TRUE(resumed.slope.equal(straight.slope));
  }
}

TEST_F(LateLosses, NameTheStepThatDivergedAndLeaveTheCheckpointBeforeIt) {
  const std::filesystem::path run = NewPath();
  Line line;
  line.spoiled_call = 6;
  EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, "NaN in epoch 1, after 5 steps",
                    [&] { Train(line, {.run = {run}, .checkpoint_steps = 4}); }));
  Line resumed;
  Train(resumed, {.run = {run, ExistingRun::kResume}});
  EXPECT_EQ(resumed.calls, 2 * kStepsInAnEpoch - 4);
}

}  // namespace
}  // namespace gannet::test
