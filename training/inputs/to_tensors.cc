#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <memory>
#include <utility>

#include "base/fail.h"
#include "gannet/cuda.h"
#include "gannet/tensor_batch.h"
#include "ops/adjacency_state.h"

namespace gannet {
namespace {

template <class T>
at::Tensor Adopt(Array<T>& array, at::ScalarType type) {
  return ToTensor(std::move(array), type);
}

NodeInput Features(Batch& batch) {
  if (!batch.sparse_features) {
    return Adopt(batch.features, at::kFloat).view({std::ssize(batch.nodes), batch.feature_width});
  }
  return ToTensors(std::move(*batch.sparse_features), batch.feature_width);
}

TensorBatch OnHost(Batch& batch) {
  TensorBatch tensors{.shape = batch.shape,
                      .key = batch.key,
                      .num_seeds = batch.num_seeds,
                      .input_mask = Adopt(batch.input_mask, at::kBool),
                      .features = Features(batch),
                      .seed_positions = Adopt(batch.seed_positions, at::kInt),
                      .labels = Adopt(batch.labels, at::kLong)};
  tensors.nodes = Adopt(batch.nodes, at::kLong);
  if (batch.label_width > 1) {
    tensors.labels = tensors.labels.view({tensors.seed_positions.numel(), batch.label_width});
  }
  if (!batch.degrees.empty()) tensors.degrees = Adopt(batch.degrees, at::kLong);
  int64_t columns = tensors.nodes.numel();
  for (Block& block : batch.blocks) {
    const Adjacency& adjacency = tensors.adjacencies.emplace_back(
        Adopt(block.offsets, at::kLong), Adopt(block.columns, at::kInt), columns);
    columns = adjacency.num_rows();
    if (batch.edge_feature_width == 0) continue;
    internal::AdjacencyState::Of(adjacency).has_edge_data = true;
    const at::Tensor padded =
        Adopt(block.features.at(0), at::kFloat).view({-1, batch.edge_feature_width});
    tensors.edge_features.push_back(padded.narrow(0, 0, adjacency.num_edges()));
  }
  return tensors;
}

void MoveToGpu(TensorBatch& batch, at::Device device) {
  const c10::impl::VirtualGuardImpl gpus(device.type());
  const c10::Stream compute = gpus.getDefaultStream(device);
  const c10::Stream copies = gpus.getStreamFromGlobalPool(device);
  const c10::StreamGuard guard(copies);
  const auto move = [&](at::Tensor& tensor) {
    if (!tensor.defined()) return;
    tensor = tensor.pin_memory().to(device, /*non_blocking=*/true);
    // Once it is freed, the allocator must wait for the steps that still read it.
    tensor.record_stream(compute);
  };
  for (at::Tensor* tensor :
       {&batch.nodes, &batch.input_mask, &batch.degrees, &batch.seed_positions, &batch.labels}) {
    move(*tensor);
  }
  for (at::Tensor& tensor : batch.edge_features) move(tensor);
  for (Adjacency& adjacency : batch.adjacencies) adjacency = adjacency.To(device);
  if (auto* sparse = std::get_if<SparseMatrix>(&batch.features)) {
    sparse->pattern = sparse->pattern.To(device);
    move(sparse->values);
  } else {
    move(std::get<at::Tensor>(batch.features));
  }
  copies.synchronize();
}

}  // namespace

at::Tensor internal::Adopt(std::shared_ptr<void> numbers, size_t bytes, at::ScalarType type) {
  const auto count = static_cast<int64_t>(bytes / c10::elementSize(type));
  if (count == 0) return at::empty({0}, type);
  void* data = numbers.get();
  return at::from_blob(data, {count}, [owner = std::move(numbers)](void*) {}, type);
}

SparseMatrix ToTensors(SparseRows rows, int64_t width) {
  internal::Require(rows.dtype == DType::kFloat32, "ToTensors: sparse features must be float32");
  return {{Adopt(rows.offsets, at::kLong), Adopt(rows.indices, at::kLong), width},
          Adopt(rows.bytes, at::kFloat)};
}

TensorBatch ToTensors(Batch batch, at::Device device) {
  TensorBatch tensors = OnHost(batch);
  if (device.is_cpu()) return tensors;
  internal::Require(device.is_cuda(), "ToTensors: the device must be the CPU or CUDA, got ",
                    device);
  RequireCuda();
  if (!device.has_index()) device = c10::impl::VirtualGuardImpl(device.type()).getDevice();
  MoveToGpu(tensors, device);
  return tensors;
}

}  // namespace gannet
