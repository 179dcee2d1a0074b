#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gannet/graph.h"

namespace at {
class Tensor;
}  // namespace at
namespace c10 {
struct Device;
}  // namespace c10

namespace gannet {

class Workers;
namespace internal {
struct Attempt;
const Attempt& AttemptOf(const Workers& workers);
}  // namespace internal

enum class DeviceKind : uint8_t { kCpu, kCuda };

// What carries gradients. kAuto is NCCL if every worker has a GPU of its own, Gloo for other
// workers, and nothing for one. The others are used even by one worker.
enum class Backend : uint8_t { kAuto, kGloo, kNccl };

struct WorkerOptions {
  // With kCuda, the workers on a machine take its GPUs in turn. No GPU is an error.
  DeviceKind device = DeviceKind::kCpu;
  Backend backend = Backend::kAuto;
  // For LibTorch. 0: OMP_NUM_THREADS unless torchrun set it, or else this worker's share of the
  // cores.
  int threads = 0;
  // How long to wait for the other workers, at the start and in each exchange.
  std::chrono::milliseconds timeout{300'000};
  Log log;  // Told when the start takes long, and which workers are missing.
};

// The processes that train one model together, as one of them sees it. Copies share the
// connections.
//
// Every worker must make the same exchanges in the same order, from one thread at a time. If a
// worker is lost, they throw kUnavailable.
class Workers {
 public:
  // This process alone, on the CPU.
  Workers();

  // Meets the processes that torchrun, srun or `gannet train --workers` started with this one.
  // Without a launcher it is alone. Call it once, first: it also sets LibTorch's threads and GPU,
  // and makes malloc keep freed memory, since every step needs as much again.
  static Workers Join(const WorkerOptions& options = {});

  // This process alone, on its device.
  Workers Alone() const;

  int rank() const;
  int size() const;
  c10::Device device() const;
  int threads() const;
  std::optional<Backend> backend() const;  // The one in use.

  // Returns once every worker has called it.
  void Barrier() const;
  // Starts to replace a contiguous tensor by its sum over the workers. The result waits for that.
  [[nodiscard]] std::function<void()> StartSum(const at::Tensor& tensor) const;
  // Overwrites a contiguous tensor with worker 0's.
  void Broadcast(const at::Tensor& tensor) const;
  // Calls `make` on worker 0 only. Every worker returns its bytes, or throws its Error.
  std::string FromFirst(const std::function<std::string()>& make) const;
  // Every worker's bytes, by rank.
  std::vector<std::string> Gather(const std::string& bytes) const;

 private:
  friend const internal::Attempt& internal::AttemptOf(const Workers& workers);
  class State;

  std::shared_ptr<State> state_;
};

}  // namespace gannet
