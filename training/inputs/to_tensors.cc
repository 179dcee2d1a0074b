#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

#include <memory>
#include <utility>

#include "base/fail.h"
#include "client/batch_fields.h"
#include "gannet/tensor_batch.h"
#include "ops/adjacency_state.h"
#include "ops/transfer.h"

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

// Appends the block's adjacency and what it has for each edge.
void AdoptBlock(Block& block, int64_t columns, int64_t feature_width, TensorBatch& tensors) {
  const Adjacency& adjacency = tensors.adjacencies.emplace_back(
      Adopt(block.offsets, at::kLong), Adopt(block.columns, at::kInt), columns);
  const auto without_padding = [&](const at::Tensor& padded) {
    internal::AdjacencyState::Of(adjacency).has_edge_data = true;
    return padded.narrow(0, 0, adjacency.num_edges());
  };
  internal::ForEachEdgeField(
      [&](const auto& field, auto& values, at::Tensor& tensor) {
        if (field.IsIn(block)) tensor = without_padding(ToTensor(std::move(values)));
      },
      block, tensors.edges.emplace_back());
  if (feature_width > 0) {
    tensors.edge_features.push_back(
        without_padding(Adopt(block.features.at(0), at::kFloat).view({-1, feature_width})));
  }
}

TensorBatch OnHost(Batch& batch) {
  TensorBatch tensors{.shape = batch.shape,
                      .key = batch.key,
                      .num_seeds = batch.num_seeds,
                      .features = Features(batch)};
  internal::ForEachField(
      [&]<class T>(const internal::BatchField<T>& field, auto& values, at::Tensor& tensor) {
        if (!field.IsIn(batch, values)) return;
        tensor = Adopt(values, c10::CppTypeToScalarType<T>::value);
        const int64_t width = field.WidthIn(batch);
        if (width > 1) tensor = tensor.view({-1, width});
      },
      batch, tensors);
  int64_t columns = tensors.nodes.numel();
  for (Block& block : batch.blocks) {
    AdoptBlock(block, columns, batch.edge_feature_width, tensors);
    columns = tensors.adjacencies.back().num_rows();
  }
  return tensors;
}

void MoveToGpu(TensorBatch& batch, const internal::Upload& upload) {
  const at::Device device = upload.device();
  const auto move = [&](at::Tensor& tensor) { tensor = upload.Send(tensor); };
  const auto move_field = [&](const auto& /*field*/, at::Tensor& tensor) { move(tensor); };
  internal::ForEachField(move_field, batch);
  for (EdgeTensors& edges : batch.edges) internal::ForEachEdgeField(move_field, edges);
  for (at::Tensor& tensor : batch.edge_features) move(tensor);
  for (Adjacency& adjacency : batch.adjacencies) adjacency = adjacency.To(device);
  if (auto* sparse = std::get_if<SparseMatrix>(&batch.features)) {
    sparse->pattern = sparse->pattern.To(device);
    move(sparse->values);
  } else {
    move(std::get<at::Tensor>(batch.features));
  }
  upload.Finish();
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
  if (!device.is_cpu()) MoveToGpu(tensors, internal::Upload(device));
  return tensors;
}

}  // namespace gannet
