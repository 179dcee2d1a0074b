#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "gannet/loss.h"
#include "gannet/weights.h"
#include "gannet/workers.h"

namespace gannet {

struct DataParallelOptions {
  // Gradients travel in flat buckets of about this size, each as soon as backward has filled it.
  int64_t bucket_bytes = 1 << 20;
};

// A step of all workers together.
struct StepResult {
  double loss = 0;  // The mean over `count` examples, or 0 if there were none.
  int64_t count = 0;
  bool stop = false;     // Some worker asked to stop.
  double reduce_ms = 0;  // How long this worker waited for the others after its own backward.
};

// Keeps the workers' copies of a model equal. It stands beside the model and does not wrap it, so
// the model keeps its type, methods and parameter names.
class DataParallel {
 public:
  // Overwrites the model's parameters and buffers with worker 0's. Move the model to its device
  // first. Workers whose models differ in names or shapes are an error.
  DataParallel(torch::nn::Module& model, Workers workers, const DataParallelOptions& options = {});
  DataParallel(const DataParallel&) = delete;
  DataParallel& operator=(const DataParallel&) = delete;
  ~DataParallel();

  // In place of zero_grad() and backward(). Sets each gradient to that of the workers' summed
  // losses over their summed counts, which is what one worker would get from the whole batch. A
  // parameter that no worker used gets none. The gradients are valid until the next call.
  StepResult Backward(const Loss& loss, bool ask_to_stop = false);

  // The same in two parts. The gradients are set at once, and the function gives the result, also
  // after later steps. One worker on a GPU then waits for nothing until it calls the function.
  std::function<StepResult()> StartBackward(const Loss& loss, bool ask_to_stop = false);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gannet
