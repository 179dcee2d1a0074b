#include "gannet/weights.h"

#include <torch/nn/module.h>

#include <algorithm>

#include "base/fail.h"
#include "gannet/embeddings.h"
#include "training/run/module_state.h"

namespace gannet {
namespace internal {
namespace {

std::string DTypeName(at::ScalarType type) {
  static const std::map<at::ScalarType, std::string> kNames{
      {at::kFloat, "F32"}, {at::kDouble, "F64"}, {at::kHalf, "F16"},  {at::kBFloat16, "BF16"},
      {at::kLong, "I64"},  {at::kInt, "I32"},    {at::kShort, "I16"}, {at::kChar, "I8"},
      {at::kByte, "U8"},   {at::kBool, "BOOL"}};
  Require(kNames.contains(type), "a tensor of type ", type, " cannot be saved");
  return kNames.at(type);
}

bool IsTable(const torch::nn::Module& module, const at::Tensor& parameter) {
  if (const auto* table = module.as<Embeddings>()) return table->weight.is_same(parameter);
  return std::ranges::any_of(module.children(),
                             [&](const auto& child) { return IsTable(*child, parameter); });
}

NamedTensors Trained(const torch::nn::Module& model, bool tables) {
  NamedTensors tensors = model.named_parameters().pairs();
  std::erase_if(tensors, [&](const auto& item) {
    return !item.second.requires_grad() || IsTable(model, item.second) != tables;
  });
  return tensors;
}

}  // namespace

NamedTensors TrainedTables(const torch::nn::Module& model) { return Trained(model, true); }
NamedTensors TrainedParameters(const torch::nn::Module& model) { return Trained(model, false); }

NamedTensors ParametersAndBuffers(const torch::nn::Module& model) {
  NamedTensors tensors = model.named_parameters().pairs();
  for (const auto& item : model.named_buffers()) tensors.push_back(item.pair());
  return tensors;
}

bool AllFinite(const NamedTensors& tensors) {
  return std::ranges::all_of(tensors, [](const NamedTensors::value_type& item) {
    return item.second.detach().isfinite().all().item<bool>();
  });
}

bool SetTrainingMode(torch::nn::Module& model, bool training) {
  const bool before = model.is_training();
  model.train(training);
  return before;
}

StoredTensors Snapshot(const NamedTensors& tensors) {
  StoredTensors state;
  for (const auto& [name, tensor] : tensors) {
    const at::Tensor plain = tensor.detach().cpu().contiguous();
    const auto* bytes = static_cast<const char*>(plain.const_data_ptr());
    state[name] = {DTypeName(plain.scalar_type()), plain.sizes().vec(),
                   std::string(bytes, bytes + plain.nbytes())};
  }
  return state;
}

void RestoreLeadingParts(const StoredTensors& stored, const torch::nn::Module& model) {
  StoredTensors used;
  NamedTensors parts;
  for (const auto& parameter : model.named_parameters()) {
    at::Tensor part = parameter.value().detach();
    if (const auto found = stored.find(parameter.key()); found != stored.end()) {
      const std::vector<int64_t>& shape = found->second.shape;
      for (int64_t axis = 0; axis < std::min(part.dim(), std::ssize(shape)); ++axis) {
        part = part.slice(axis, 0, shape[axis]);
      }
      used.insert(*found);
    }
    parts.emplace_back(parameter.key(), part);
  }
  Restore(used, "the earlier run", parts);
}

void Restore(const StoredTensors& stored, const std::filesystem::path& origin,
             const NamedTensors& tensors) {
  const std::map<std::string, at::Tensor> by_name(tensors.begin(), tensors.end());
  const auto expect = [&](bool ok, const auto&... why) {
    if (!ok) Fail(ErrorCode::kFailedPrecondition, origin, " does not fit the model: ", why...);
  };
  for (const auto& [name, found] : stored) {
    expect(by_name.contains(name), "the model has no ", name);
  }
  for (const auto& [name, tensor] : tensors) {
    expect(stored.contains(name), "the file has no ", name);
    const StoredTensor& found = stored.at(name);
    const std::string dtype = DTypeName(tensor.scalar_type());
    expect(found.dtype == dtype && tensor.sizes() == found.shape &&
               found.bytes.size() == tensor.nbytes(),
           name, " must be ", dtype, " ", tensor.sizes(), ", got ", found.dtype, " ",
           at::IntArrayRef(found.shape), " in ", found.bytes.size(), " bytes");
  }
  const at::NoGradGuard no_grad;
  for (const auto& [name, tensor] : tensors) {
    const at::Tensor plain = at::empty(tensor.sizes(), tensor.scalar_type());
    stored.at(name).bytes.copy(static_cast<char*>(plain.data_ptr()), plain.nbytes());
    tensor.copy_(plain);
  }
}

}  // namespace internal

void SaveWeights(const torch::nn::Module& model, const std::filesystem::path& file) {
  internal::WriteSafetensors({internal::Snapshot(internal::ParametersAndBuffers(model))}, file);
}

void LoadWeights(torch::nn::Module& model, const std::filesystem::path& file) {
  internal::Restore(internal::ReadSafetensors(file).tensors, file,
                    internal::ParametersAndBuffers(model));
}

}  // namespace gannet
