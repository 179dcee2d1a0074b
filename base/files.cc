#include "base/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/fail.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

class Descriptor {
 public:
  // O_NONBLOCK keeps a named pipe in a file's place from hanging the open.
  explicit Descriptor(const fs::path& path)
      : number_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (number_ < 0) FailOnFile("open", path);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int number() const { return number_; }

 private:
  int number_;
};

FileState StateOf(const struct stat& status) {
  return {status.st_dev, status.st_ino, status.st_size,
          status.st_mtim.tv_sec * int64_t{1'000'000'000} + status.st_mtim.tv_nsec};
}

}  // namespace

void FailOnFile(std::string_view action, const fs::path& path) {
  const int cause = errno;
  ErrorCode code = ErrorCode::kInternal;
  if (cause == ENOENT || cause == ENOTDIR) code = ErrorCode::kNotFound;
  if (cause == EEXIST || cause == ENOTEMPTY) code = ErrorCode::kAlreadyExists;
  Fail(code, "cannot ", action, " ", path, ": ", std::generic_category().message(cause));
}

void MakeFolders(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  errno = error.value();
  if (error) FailOnFile("create the folder", folder);
}

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return exists(path, ignored);
}

bool IsSameFile(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return equivalent(one, other, ignored);
}

std::optional<FileState> FileStateAt(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return StateOf(status);
}

MappedFile::MappedFile(const fs::path& path) {
  const Descriptor file(path);
  struct stat status{};
  if (fstat(file.number(), &status) != 0) FailOnFile("read", path);
  Require(S_ISREG(status.st_mode), "cannot read ", path, ": it is not a regular file");
  state_ = StateOf(status);
  size_ = status.st_size;
  if (size_ == 0) return;
  data_ = mmap(nullptr, size_, PROT_READ, MAP_SHARED, file.number(), 0);
  if (data_ == MAP_FAILED) FailOnFile("map", path);
}

void MappedFile::PreferHugePages() const {
  // A fault then reads megabytes, which pays only if they stay in memory.
  const auto memory = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (size_ >= 2 * kHugePage && size_ <= memory / 4) madvise(data_, size_, MADV_HUGEPAGE);
}

MappedFile::~MappedFile() {
  if (size_ != 0) munmap(data_, size_);
}

std::string ReadFile(const fs::path& path, size_t limit) {
  const MappedFile file(path);
  if (file.size() > limit) {
    Fail(ErrorCode::kResourceExhausted, path, " has ", file.size(), " bytes; the limit is ", limit);
  }
  return std::string(file.text());
}

bool WriteAll(int descriptor, uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t done = pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) return false;
    bytes = bytes.subspan(done);
    offset += done;
  }
  return true;
}

OutputFile::OutputFile(fs::path path, mode_t mode)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) {
  if (descriptor_ < 0) FailOnFile("create", path_);
}

OutputFile::OutputFile(int descriptor, fs::path path)
    : path_(std::move(path)), descriptor_(descriptor) {}

OutputFile::~OutputFile() { close(descriptor_); }

void OutputFile::WriteAt(uint64_t offset, std::span<const std::byte> bytes) {
  if (!WriteAll(descriptor_, offset, bytes)) FailOnFile("write", path_);
}

void OutputFile::Append(std::string_view text) {
  WriteAt(appended_, std::as_bytes(std::span(text)));
  appended_ += text.size();
}

void OutputFile::StartSync(uint64_t offset, uint64_t bytes) {
  // Only whole pages: one that is still being filled would be written twice.
  constexpr uint64_t kPage = 4096;
  const auto begin = static_cast<off_t>(offset / kPage * kPage);
  const auto end = static_cast<off_t>((offset + bytes) / kPage * kPage);
  if (end > begin) sync_file_range(descriptor_, begin, end - begin, SYNC_FILE_RANGE_WRITE);
}

void OutputFile::Sync() const {
  if (fsync(descriptor_) != 0) FailOnFile("write", path_);
}

void SyncPath(const fs::path& path) {
  // EINVAL: the file system cannot sync a folder.
  if (fsync(Descriptor(path).number()) != 0 && errno != EINVAL) FailOnFile("sync", path);
}

fs::path Resolve(const fs::path& path) {
  Require(!path.empty(), "the path is empty");
  std::error_code error;
  fs::path resolved = fs::absolute(path, error);
  if (!error) resolved = fs::weakly_canonical(resolved, error);
  errno = error.value();
  if (error) FailOnFile("reach", path);
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

}  // namespace gannet::internal
