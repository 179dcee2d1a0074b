#pragma once

#include <ATen/ops/from_blob.h>

#include "gannet/graph_model.h"
#include "training/inference/layerwise.h"

namespace gannet::internal {

// The model's layers in evaluation mode. The first includes the encoder, and the last the head.
LayerFunction LayersOf(std::shared_ptr<GraphModel> model, at::Device device);

// A copy of a tensor from any device.
template <class T>
Array<T> ToArray(const at::Tensor& tensor) {
  Array<T> array(tensor.numel());
  at::from_blob(array.data(), tensor.sizes(), c10::CppTypeToScalarType<T>::value)
      .copy_(tensor.detach());
  return array;
}

// A model's output for so many nodes: [rows, width], or [rows] for one number each.
LayerOutput AsLayerOutput(const at::Tensor& output, int64_t rows);

}  // namespace gannet::internal
