#pragma once

#include <memory>
#include <span>
#include <vector>

#include "datasets/import/context.h"
#include "datasets/import/formats/arrow/arrow_part.h"
#include "datasets/import/formats/arrow/decoding_memory.h"

namespace gannet::internal {

// The files of one table. Each is opened only while it is needed, as there may be thousands.
class PartSet {
 public:
  PartSet(std::span<const InputFile> files, const ImportContext& context)
      : files_(files),
        folders_(HiveValuesOf(files)),
        unpacker_(context.unpacker),
        memory_(context.scratch, context.unpacker) {}

  size_t size() const { return files_.size(); }
  const std::string& name(size_t part) const { return files_[part].name; }

  // The part must not outlive this.
  std::unique_ptr<const ArrowPart> Open(size_t part) {
    return std::make_unique<const ArrowPart>(files_[part], folders_[part], default_index_, memory_,
                                             unpacker_);
  }

  // For slices of one frame, of which only the first has an index that starts at 0.
  void IncludeDefaultIndex() { default_index_ = true; }

 private:
  std::span<const InputFile> files_;
  std::vector<std::vector<HiveValue>> folders_;
  Unpacker& unpacker_;
  BoundedMemory memory_;
  bool default_index_ = false;
};

}  // namespace gannet::internal
