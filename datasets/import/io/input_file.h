#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph_engine/build/scratch.h"

namespace gannet::internal {

struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;
};

class RemoteFile;

inline constexpr std::string_view kParquetMagic = "PAR1";

// A file on disk or in S3, or one that came out of an archive or a pipe.
struct InputFile {
  std::string name;      // For messages; for a file on disk, its path.
  Bytes bytes;           // Without an owner, the file is on disk or remote.
  std::string encoding;  // As in TextOptions.
  std::shared_ptr<RemoteFile> remote;
  // How much of the name is the folder or the archive that was given, if one was.
  size_t given_length = std::string::npos;

  // It downloads a remote file.
  Bytes Load() const;
  // The last part of the name, in lower case and without an ending such as ".gz".
  std::string Leaf() const;
};

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Returns 0 only at the end.
  virtual size_t Read(std::span<char> into) = 0;
  virtual double ShareRead() const = 0;
};

// Opens compressed files and archives, and keeps what they unpack to within a limit.
class Unpacker {
 public:
  // With a `limit` of 0, it is 2 GiB or 250 times the size of the files, whichever is more.
  Unpacker(const Scratch& scratch, int64_t limit) : scratch_(scratch), limit_(limit) {}

  // The file, or the files in the folder, by name, with numbers in names ordered by value. Hidden
  // files and markers such as _SUCCESS are left out. The path may be s3://BUCKET/KEY.
  std::vector<InputFile> List(const std::filesystem::path& path);
  // The same for the members of a zip or tar file, and otherwise just the file.
  std::vector<InputFile> Members(const InputFile& file);

  // These undo gzip, bzip2, xz and zstd.
  std::unique_ptr<ByteStream> Open(const InputFile& file);
  Bytes Whole(const InputFile& file);
  std::string Start(const InputFile& file, size_t bytes);

  // Throws past the limit.
  void Charge(const std::string& file, int64_t unpacked);
  // The same for bytes that are held only for a while, and so are not added up.
  void CheckFits(const std::string& file, int64_t unpacked) const;
  void Forgive() { unpacked_ = 0; }

 private:
  std::vector<InputFile> ListRemote(const std::string& uri);
  Bytes Spooled(ByteStream& stream) const;

  const Scratch& scratch_;
  int64_t limit_;
  int64_t packed_ = 0;
  std::atomic<int64_t> unpacked_ = 0;
};

// For a stream that is compressed, and otherwise null.
std::unique_ptr<ByteStream> Decompress(const std::string& name, Bytes bytes, Unpacker& unpacker);

}  // namespace gannet::internal
