#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "columnar/plugin_interface.h"
#include "datasets/import/io/input_file.h"
#include "graph_engine/build/scratch.h"

namespace gannet::internal {

// Memory for Arrow's decoders. A page or a compressed batch has to be decoded whole, however large
// its writer made it. So past a small allowance, large blocks count against --memory and spill to
// scratch files, and all that is held at once counts against --max-unpacked.
class BoundedMemory final : public DecodingMemory {
 public:
  BoundedMemory(Scratch& scratch, const Unpacker& unpacker)
      : scratch_(scratch), unpacker_(unpacker) {}

  std::byte* Allocate(const std::string& file, size_t bytes) override;
  void Free(std::byte* data, size_t bytes) override;

 private:
  Scratch& scratch_;
  const Unpacker& unpacker_;
  std::mutex mutex_;  // Guards the rest.
  int64_t held_ = 0;
  std::map<const std::byte*, Pages> large_blocks_;
};

}  // namespace gannet::internal
