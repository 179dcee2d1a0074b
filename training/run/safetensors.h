#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gannet::internal {

struct StoredTensor {
  std::string dtype;  // As safetensors spells it: "F32".
  std::vector<int64_t> shape;
  std::string bytes;

  bool operator==(const StoredTensor&) const = default;
};

template <class T>
std::vector<T> AsVector(const StoredTensor& tensor) {
  std::vector<T> values(tensor.bytes.size() / sizeof(T));
  tensor.bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  return values;
}

using StoredTensors = std::map<std::string, StoredTensor>;

struct Safetensors {
  StoredTensors tensors;
  std::map<std::string, std::string> metadata;
  bool checked = false;  // It was read with a checksum, so nobody has edited it.
};

// Adds a checksum to the metadata, which ReadSafetensors checks when it is there.
// A new file gets the permissions of `sibling`, if that exists.
void WriteSafetensors(const Safetensors& content, const std::filesystem::path& file,
                      const std::filesystem::path& sibling = {});
Safetensors ReadSafetensors(const std::filesystem::path& file);
// From the bytes of `file`.
Safetensors ParseSafetensors(std::string_view bytes, const std::filesystem::path& file);

}  // namespace gannet::internal
