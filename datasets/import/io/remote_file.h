#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "columnar/plugin_interface.h"
#include "datasets/import/io/input_file.h"

namespace gannet::internal {

// An object in S3. Thread-safe.
class RemoteFile {
 public:
  RemoteFile(S3Object object, const Scratch& scratch)
      : object_(std::move(object)), scratch_(scratch) {}

  int64_t size() const { return object_.size; }
  void ReadAt(int64_t offset, std::span<char> into) const { object_.read_at(offset, into); }

  // These two fetch their bytes once. The second keeps them in a scratch file.
  std::string_view Magic();
  Bytes Download();

 private:
  S3Object object_;
  const Scratch& scratch_;
  std::mutex mutex_;
  std::optional<std::string> magic_;
  Bytes downloaded_;
};

inline bool IsS3Path(std::string_view path) { return path.starts_with("s3://"); }

// The object at `uri`, or else all those under it, in any order.
std::vector<InputFile> ListS3(const std::string& uri, const Scratch& scratch);

}  // namespace gannet::internal
