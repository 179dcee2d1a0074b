#include "ops/operands.h"

#include <ATen/EmptyTensor.h>
#include <ATen/Parallel.h>
#include <c10/core/CPUAllocator.h>

#include <algorithm>
#include <atomic>
#include <span>
#include <string>
#include <vector>

#include "base/bisect.h"
#include "base/fail.h"
#include "gannet/array.h"
#include "gannet/cuda.h"
#include "ops/adjacency_state.h"
#include "ops/cpu/kernels.h"

namespace gannet::internal {
namespace {

void CheckShape(const char* what, const at::Tensor& tensor, at::Device device,
                std::span<const Dimension> shape) {
  Require(tensor.device() == device, what, " must be on ", device, " like the other operands, got ",
          tensor.device());
  const auto fits = [](int64_t size, const Dimension& expected) {
    return expected.size < 0 ? size > 0 : size == expected.size;
  };
  if (std::ranges::equal(tensor.sizes(), shape, fits)) return;
  std::vector<std::string> names;
  for (const auto& [name, size] : shape) names.push_back(size < 0 ? name : Text(name, " = ", size));
  Fail(ErrorCode::kInvalidArgument, what, " must be [", Join(names), "], got ", tensor.sizes());
}

class PooledTensors : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    constexpr size_t kSmallestPooled = size_t{64} << 10;
    if (bytes < kSmallestPooled) return c10::GetCPUAllocator()->allocate(bytes);
    auto* owner = new Array<std::byte>(bytes);
    const auto release = [](void* array) { delete static_cast<Array<std::byte>*>(array); };
    return {owner->data(), owner, release, at::kCPU};
  }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

}  // namespace

void CheckDevice(const char* what, at::Device device) {
  if (device.is_cpu()) return;
  Require(device.is_cuda(), what, " must be on the CPU or a CUDA device, got ", device);
  RequireCuda();
}

void CheckFloats(const char* what, const at::Tensor& tensor) {
  Require(tensor.defined(), what, " is undefined");
  Require(tensor.scalar_type() == at::kFloat && tensor.layout() == at::kStrided, what,
          " must be dense float32, got ", tensor.layout(), " ", tensor.scalar_type());
  CheckDevice(what, tensor.device());
}

void CheckOperand(const char* what, const at::Tensor& tensor, at::Device device,
                  std::initializer_list<Dimension> shape) {
  CheckFloats(what, tensor);
  CheckShape(what, tensor, device, shape);
}

at::Tensor EdgeOperand(const char* what, const at::Tensor& tensor, const Adjacency& adjacency,
                       std::initializer_list<Dimension> rest) {
  CheckFloats(what, tensor);
  const int64_t edges = adjacency.num_edges();
  Require(!AdjacencyState::Of(adjacency).renumbered || tensor.dim() == 0 || tensor.size(0) == edges,
          what, " must have a row for each of the ", edges, " edges with self loops, got ",
          tensor.sizes(),
          "; TensorBlock::WithSelfLoops gives a block's edge features in that order");
  const bool padded = tensor.dim() == std::ssize(rest) + 1 && tensor.size(0) > edges;
  const at::Tensor real = padded ? tensor.narrow(0, 0, edges) : tensor;
  std::vector<Dimension> shape{{"edges", edges}};
  for (const Dimension& dimension : rest) shape.push_back(dimension);
  CheckShape(what, real, adjacency.device(), shape);
  return real.contiguous();
}

Mask::Mask(const Dropout& dropout, Purpose purpose, int64_t rows, at::Device device)
    : rate(dropout.rate) {
  Require(rate >= 0 && rate < 1, "a dropout rate must be at least 0 and below 1, got ", rate);
  if (!drops()) return;
  stream = static_cast<int64_t>(Stream(dropout.key, purpose).Fork(dropout.site).state());
  if (!dropout.ids.defined()) return;
  Require(dropout.ids.device() == device && dropout.ids.scalar_type() == at::kLong &&
              dropout.ids.dim() == 1 && dropout.ids.numel() >= rows,
          "dropout needs an int64 vector on ", device, " with an id for each of the ", rows,
          " rows");
  ids = dropout.ids.contiguous();
}

at::Tensor NewHostTensor(at::IntArrayRef shape, at::ScalarType type) {
  static auto* const allocator =
      new PooledTensors;  // A static tensor may outlive any other static.
  return at::detail::empty_generic(shape, allocator, c10::DispatchKeySet(c10::DispatchKey::CPU),
                                   type, std::nullopt);
}

void ForRows(int64_t rows, const int64_t* offsets, int64_t width,
             const std::function<void(int64_t, int64_t)>& kernel) {
  constexpr int64_t kFloatsWorthAThread = 32768;
  constexpr int64_t kFloatsOfOverhead = 32;
  constexpr int64_t kEdgesARowCosts = 3;
  constexpr int64_t kGrainsInAPiece = 8;
  constexpr int64_t kRowsInAPiece = 256;
  const auto work_before = [&](int64_t row) {
    return offsets != nullptr ? offsets[row] - offsets[0] + kEdgesARowCosts * row : row;
  };
  const auto row_at = [&](int64_t work) {
    return static_cast<int64_t>(PartitionPoint(
        0, rows, [&](uint64_t row) { return work_before(static_cast<int64_t>(row)) < work; }));
  };
  const int64_t work = work_before(rows);
  const int64_t grain = 1 + kFloatsWorthAThread / (width + kFloatsOfOverhead);
  const int64_t threads = at::get_num_threads();
  const int64_t pieces = std::min({work / (kGrainsInAPiece * grain),
                                   offsets != nullptr ? rows : rows / kRowsInAPiece, 16 * threads});
  if (threads == 1 || pieces <= threads) {
    at::parallel_for(0, work, grain,
                     [&](int64_t begin, int64_t end) { kernel(row_at(begin), row_at(end)); });
    return;
  }
  // Long work is claimed piece by piece, since a thread may lose its core to the loader.
  std::atomic<int64_t> next = 0;
  at::parallel_for(0, threads, 1, [&](int64_t /*begin*/, int64_t /*end*/) {
    for (int64_t piece = next++; piece < pieces; piece = next++) {
      kernel(row_at(work * piece / pieces), row_at(work * (piece + 1) / pieces));
    }
  });
}

int64_t Chunks(int64_t rows) { return (rows + kRowsInAChunk - 1) / kRowsInAChunk; }

std::vector<int64_t> ChunkOffsets(const Csr& graph, int64_t rows, int64_t rows_in_a_chunk) {
  std::vector<int64_t> offsets;
  for (int64_t row = 0; row < rows; row += rows_in_a_chunk) offsets.push_back(graph.offsets[row]);
  offsets.push_back(graph.offsets[rows]);
  return offsets;
}

at::Tensor SumChunks(const at::Tensor& partials) {
  at::Tensor total = NewHostTensor(partials.sizes().slice(1));
  const std::span sums(Data(total), total.numel());
  std::ranges::fill(sums, 0.0F);
  const float* partial = Data(partials);
  for (int64_t chunk = 0; chunk < partials.size(0); ++chunk) {
    for (float& sum : sums) sum += *partial++;
  }
  return total;
}

}  // namespace gannet::internal
