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

// The columns are sent before they are checked, so that the host does not walk them.
Adjacency SentGraph(const at::Tensor& offsets, const at::Tensor& columns, int64_t num_columns,
                    const internal::Upload& upload) {
  return {offsets, internal::SentTo(upload.device(), columns), num_columns};
}

SparseMatrix SentRows(SparseRows& rows, int64_t width, const internal::Upload& upload) {
  internal::Require(rows.dtype == DType::kFloat32, "ToTensors: sparse features must be float32");
  return {SentGraph(Adopt(rows.offsets, at::kLong), Adopt(rows.indices, at::kLong), width, upload),
          upload.Send(Adopt(rows.bytes, at::kFloat))};
}

NodeInput Features(Batch& batch, const internal::Upload& upload) {
  if (batch.sparse_features) return SentRows(*batch.sparse_features, batch.feature_width, upload);
  return upload.Send(
      Adopt(batch.features, at::kFloat).view({std::ssize(batch.nodes), batch.feature_width}));
}

// Appends the block's adjacency and what it has for each edge.
void AdoptBlock(Block& block, int64_t columns, int64_t feature_width,
                const internal::Upload& upload, TensorBatch& tensors) {
  const Adjacency& adjacency = tensors.adjacencies.emplace_back(
      SentGraph(Adopt(block.offsets, at::kLong), Adopt(block.columns, at::kInt), columns, upload));
  const auto without_padding = [&](const at::Tensor& padded) {
    internal::AdjacencyState::Of(adjacency).has_edge_data = true;
    return upload.Send(padded.narrow(0, 0, adjacency.num_edges()));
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

}  // namespace

at::Tensor internal::Adopt(std::shared_ptr<void> numbers, size_t bytes, at::ScalarType type) {
  const auto count = static_cast<int64_t>(bytes / c10::elementSize(type));
  if (count == 0) return at::empty({0}, type);
  void* data = numbers.get();
  return at::from_blob(data, {count}, [owner = std::move(numbers)](void*) {}, type);
}

SparseMatrix ToTensors(SparseRows rows, int64_t width) {
  return SentRows(rows, width, internal::Upload(at::kCPU));
}

TensorBatch ToTensors(Batch batch, at::Device device) {
  const internal::Upload upload(device);
  TensorBatch tensors{.shape = batch.shape,
                      .key = batch.key,
                      .num_seeds = batch.num_seeds,
                      .features = Features(batch, upload)};
  internal::ForEachField(
      [&]<class T>(const internal::BatchField<T>& field, auto& values, at::Tensor& tensor) {
        if (!field.IsIn(batch, values)) return;
        tensor = upload.Send(Adopt(values, c10::CppTypeToScalarType<T>::value));
        const int64_t width = field.WidthIn(batch);
        if (width > 1) tensor = tensor.view({-1, width});
      },
      batch, tensors);
  int64_t columns = tensors.nodes.numel();
  for (Block& block : batch.blocks) {
    AdoptBlock(block, columns, batch.edge_feature_width, upload, tensors);
    columns = tensors.adjacencies.back().num_rows();
  }
  upload.Finish();
  return tensors;
}

}  // namespace gannet
