#include "datasets/import/io/remote_file.h"

#include <algorithm>
#include <memory>

#include "base/fail.h"
#include "base/quoted.h"
#include "columnar/plugins.h"

namespace gannet::internal {

std::string_view RemoteFile::Magic() {
  constexpr int64_t kMagicBytes = 512;  // Enough for a tar file's too.
  const std::lock_guard lock(mutex_);
  if (!magic_) {
    std::string magic(std::min(size(), kMagicBytes), '\0');
    ReadAt(0, magic);
    magic_ = std::move(magic);
  }
  return *magic_;
}

Bytes RemoteFile::Download() {
  constexpr int64_t kRequestBytes = int64_t{8} << 20;
  const std::lock_guard lock(mutex_);
  if (downloaded_.owner != nullptr) return downloaded_;
  const ScratchFile file(scratch_);
  std::vector<char> piece;
  for (int64_t offset = 0; offset < size(); offset += kRequestBytes) {
    piece.resize(std::min(kRequestBytes, size() - offset));
    ReadAt(offset, piece);
    file.WriteAt(offset, std::as_bytes(std::span(piece)));
  }
  const auto pages = std::make_shared<const Pages>(size() > 0 ? file.Map(size()) : Pages());
  downloaded_ = {{reinterpret_cast<const char*>(pages->data()), pages->size()}, pages};
  return downloaded_;
}

std::vector<InputFile> ListS3(const std::string& uri, const Scratch& scratch) {
  std::vector<InputFile> files;
  for (S3Object& object : LoadS3Plugin("the input is in S3").list(uri)) {
    // Hadoop marks a folder with such an object.
    if (object.uri.ends_with("_$folder$")) continue;
    InputFile& file = files.emplace_back(InputFile{WithoutControls(object.uri)});
    file.remote = std::make_shared<RemoteFile>(std::move(object), scratch);
  }
  return files;
}

}  // namespace gannet::internal
