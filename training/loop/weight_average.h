#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

#include "gannet/weights.h"

namespace gannet::internal {

// A moving average of a model's parameters. With a decay of 0 it holds and does nothing.
class WeightAverage {
 public:
  WeightAverage(const torch::nn::Module& model, double decay);

  // After the step of this number, from 0.
  void Update(int64_t step);
  // What a checkpoint must hold.
  NamedTensors state() const;

  // While it lives, the model has the averaged weights.
  class InUse {
   public:
    explicit InUse(const WeightAverage& average) : average_(average) { average_.Swap(); }
    InUse(const InUse&) = delete;
    InUse& operator=(const InUse&) = delete;
    ~InUse() { average_.Swap(); }

   private:
    const WeightAverage& average_;
  };

 private:
  void Swap() const;

  double decay_;
  NamedTensors parameters_;
  std::vector<at::Tensor> averages_;
};

}  // namespace gannet::internal
