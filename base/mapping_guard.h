#pragma once

#include "base/files.h"

namespace gannet::internal {

// Reading a mapped file that another program has cut short raises SIGBUS, which ends the process.
// While a guard lives, the whole of its mapping turns into zeros instead. Its owner must notice
// that, and drop what it has read.
class MappingGuard {
 public:
  explicit MappingGuard(const MappedFile& file);
  MappingGuard(const MappingGuard&) = delete;
  MappingGuard& operator=(const MappingGuard&) = delete;
  ~MappingGuard();

  struct Slot;

 private:
  Slot* slot_;
};

}  // namespace gannet::internal
