#pragma once

#include <torch/nn/module.h>

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "gannet/layers.h"
#include "gannet/tensor_batch.h"

namespace gannet {

// A model in three parts: an encoder, a block for each hop, and a head.
//
//   GraphModel model;
//   model.SetEncoder("encoder", torch::nn::Linear(features, 64));
//   model.AddBlock("conv1", SageConv(SageConvOptions{.in_features = 64, .out_features = 64}));
//   model.SetHead("head", torch::nn::Linear(64, classes));
//
// Only the blocks see edges. The encoder and the head must compute each row from that row alone,
// because prediction runs the model one layer at a time, on any pieces of the graph. Both are
// optional, and pass their input on unchanged until they are set.
//
// Each part is a module holder or a std::shared_ptr to a module. It is registered under its name,
// which becomes the prefix of its parameters' names.
class GraphModel : public torch::nn::Module {
 public:
  // The module has forward(const NodeInput&), or forward(at::Tensor) if the features are dense.
  template <class Part>
  void SetEncoder(const std::string& name, Part encoder) {
    register_module(name, encoder);
    encoder_ = [encoder](const NodeInput& features) mutable -> NodeInput {
      return Call(encoder, features);
    };
  }

  // Appends a layer. The module has forward(input, const TensorBlock&), with an input as for the
  // encoder. It may take an AttentionWeights* as a third argument.
  template <class Part>
  void AddBlock(const std::string& name, Part block) {
    AddBlock(RegisterBlock(name, std::move(block)));
  }

  // The module has forward(at::Tensor).
  template <class Part>
  void SetHead(const std::string& name, Part head) {
    register_module(name, head);
    head_ = [head = std::move(head)](const at::Tensor& x) mutable -> at::Tensor {
      return head->forward(x);
    };
  }

  // The head's output, with a row for each of the batch's seeds, padding included. A batch of
  // blocks needs a block for each layer.
  at::Tensor forward(const TensorBatch& batch);

  // The steps of `forward`, for running them one at a time.
  NodeInput Encode(const NodeInput& features);
  // Block number `layer`, from 0. Asking a block without attention for its weights is an error.
  at::Tensor Layer(int64_t layer, const NodeInput& input, const TensorBlock& block,
                   AttentionWeights* attention_weights = nullptr);
  at::Tensor Head(const at::Tensor& x);

  int num_layers() const { return static_cast<int>(blocks_.size()); }

 protected:
  using BlockFunction =
      std::function<at::Tensor(const NodeInput&, const TensorBlock&, AttentionWeights*)>;

  // For a block made of several modules: register each, and add a function that calls them.
  void AddBlock(BlockFunction block) { blocks_.push_back(std::move(block)); }

  template <class Part>
  BlockFunction RegisterBlock(const std::string& name, Part part) {
    register_module(name, part);
    return [name, part](const NodeInput& input, const TensorBlock& block,
                        AttentionWeights* weights) mutable -> at::Tensor {
      if constexpr (requires { part->forward(at::Tensor(), block, weights); }) {
        return Call(part, input, block, weights);
      } else {
        RefuseAttentionWeights(name, weights);
        return Call(part, input, block);
      }
    };
  }

 private:
  // Gives the module a NodeInput if it takes one, and otherwise the dense tensor.
  template <class Part, class... Rest>
  static auto Call(Part& part, const NodeInput& input, const Rest&... rest) {
    constexpr bool kTakesNodeInput = requires { part->forward(input, rest...); };
    // torch::nn::Sequential compiles with any argument, but its modules want a tensor.
    constexpr bool kTakesAnything = requires { part->forward(std::monostate(), rest...); };
    if constexpr (kTakesNodeInput && !kTakesAnything) {
      return part->forward(input, rest...);
    } else {
      return part->forward(RequireDense(input), rest...);
    }
  }

  static const at::Tensor& RequireDense(const NodeInput& input);
  static void RefuseAttentionWeights(const std::string& block, const AttentionWeights* weights);

  std::function<NodeInput(const NodeInput&)> encoder_;
  std::vector<BlockFunction> blocks_;
  std::function<at::Tensor(const at::Tensor&)> head_;
};

}  // namespace gannet
