#include "datasets/import/io/input_file.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "base/files.h"
#include "base/quoted.h"
#include "datasets/archive_reader.h"
#include "datasets/import/io/remote_file.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kLeastUnpacked = int64_t{2} << 30;
constexpr int64_t kMostExpansion = 250;
constexpr size_t kMostFiles = 1'000'000;
constexpr size_t kPieceBytes = size_t{256} << 10;

class MemoryStream : public ByteStream {
 public:
  explicit MemoryStream(Bytes bytes) : bytes_(std::move(bytes)) {}

  size_t Read(std::span<char> into) override {
    const size_t count = bytes_.view.copy(into.data(), into.size(), position_);
    position_ += count;
    return count;
  }
  double ShareRead() const override {
    return static_cast<double>(position_) / static_cast<double>(bytes_.view.size() + 1);
  }

 private:
  Bytes bytes_;
  size_t position_ = 0;
};

class PipeStream : public ByteStream {
 public:
  explicit PipeStream(const fs::path& path)
      : path_(path), file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
    if (file_ == nullptr) FailOnFile("open", path);
  }

  size_t Read(std::span<char> into) override {
    const size_t count = std::fread(into.data(), 1, into.size(), file_.get());
    if (std::ferror(file_.get()) != 0) FailOnFile("read", path_);
    return count;
  }
  double ShareRead() const override { return 0; }

 private:
  fs::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

bool IsHidden(const fs::path& relative) {
  return std::ranges::any_of(relative, [](const fs::path& part) {
    const std::string& name = part.native();
    // A Hive folder may be named for a column such as _day.
    const bool marker = name.starts_with('_') && name.find('=') == std::string::npos;
    return name != "." && (name.starts_with('.') || marker);
  });
}

// Delta Lake, Hudi and Iceberg keep outdated files, and only their logs say which are current.
void RefuseLakeTable(const std::string& folder, const fs::path& relative) {
  const bool lake = std::ranges::any_of(relative, [](const fs::path& part) {
    return part == "_delta_log" || part == ".hoodie" || part.native().ends_with(".metadata.json");
  });
  Require(!lake, folder,
          " holds a Delta Lake, Hudi or Iceberg table, whose files may have rows that were since "
          "deleted; export it as Parquet, or name its files");
}

void AddFile(std::vector<InputFile>& files, InputFile file) {
  if (files.size() == kMostFiles) {
    Fail(ErrorCode::kResourceExhausted, "there are more than ", kMostFiles, " files beside ",
         file.name);
  }
  files.push_back(std::move(file));
}

void SortByName(std::vector<InputFile>& files) {
  std::ranges::stable_sort(files, [](const InputFile& a, const InputFile& b) {
    return strverscmp(a.name.c_str(), b.name.c_str()) < 0;
  });
}

std::string_view TextOf(const Spool& spool) {
  return {spool.View<char>().data(), spool.View<char>().size()};
}

}  // namespace

Bytes InputFile::Load() const {
  if (bytes.owner != nullptr) return bytes;
  if (remote != nullptr) return remote->Download();
  const auto file = std::make_shared<const MappedFile>(name);
  return {file->text(), file};
}

std::string InputFile::Leaf() const {
  std::string leaf = absl::AsciiStrToLower(name.substr(name.rfind('/') + 1));
  for (const std::string_view ending : {".gz", ".bz2", ".xz", ".zst"}) {
    if (leaf.ends_with(ending)) leaf.resize(leaf.size() - ending.size());
  }
  return leaf;
}

std::vector<InputFile> Unpacker::List(const fs::path& path) {
  std::vector<InputFile> files;
  std::error_code error;
  if (IsS3Path(path.native())) {
    files = ListRemote(path);
  } else if (is_fifo(path, error) || is_socket(path, error)) {
    PipeStream pipe(path);
    files.push_back({path, Spooled(pipe)});
    packed_ += std::ssize(files[0].bytes.view);
  } else if (!is_directory(path, error)) {
    files.push_back({path});
    packed_ += std::ssize(files[0].Load().view);
  } else {
    for (fs::recursive_directory_iterator entry(path); entry != end(entry); ++entry) {
      RefuseLakeTable(path, entry->path().filename());
      if (IsHidden(entry->path().filename())) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file(error)) {
        AddFile(files, {.name = entry->path(), .given_length = path.native().size()});
        packed_ += static_cast<int64_t>(entry->file_size());
      }
    }
    Require(!files.empty(), "the folder ", path, " has no files");
  }
  SortByName(files);
  return files;
}

std::vector<InputFile> Unpacker::ListRemote(const std::string& uri) {
  std::vector<InputFile> files;
  for (InputFile& file : ListS3(uri, scratch_)) {
    const fs::path relative = file.name.substr(std::min(uri.size(), file.name.size()));
    RefuseLakeTable(uri, relative);
    if (IsHidden(relative)) continue;
    file.given_length = uri.size();
    packed_ += file.remote->size();
    AddFile(files, std::move(file));
  }
  Require(!files.empty(), "the folder ", Quoted(uri), " has no files");
  return files;
}

std::vector<InputFile> Unpacker::Members(const InputFile& file) {
  constexpr size_t kTarMagicAt = 257;
  const std::string start = Start(file, kTarMagicAt + 5);
  const bool tar = start.size() > kTarMagicAt && start.substr(kTarMagicAt) == "ustar";
  if (!tar && !start.starts_with("PK\3\4") && !start.starts_with("PK\5\6")) return {file};

  const Bytes whole = Whole(file);
  ArchiveReader reader(file.name, whole.view, ArchiveReader::kZipOrTar);
  const auto spool = std::make_shared<Spool>(scratch_);
  std::vector<InputFile> members;
  std::vector<uint64_t> ends;
  std::vector<char> piece(kPieceBytes);
  while (const std::optional<ArchiveReader::File> member = reader.NextFile()) {
    if (IsHidden(member->name)) continue;
    Charge(file.name, member->declared_size);
    int64_t allowed = member->declared_size;
    while (const size_t count = reader.Read(piece)) {
      allowed -= static_cast<int64_t>(count);
      if (allowed < 0) Charge(file.name, -std::exchange(allowed, 0));
      spool->Append(std::as_bytes(std::span(piece).first(count)));
    }
    AddFile(members, {.name = file.name + "/" + Printable(member->name, 1000),
                      .given_length = file.name.size()});
    ends.push_back(spool->size());
  }
  Require(!members.empty(), "the archive ", file.name, " has no files");
  spool->Seal();
  for (size_t i = 0; i < members.size(); ++i) {
    const uint64_t begin = i > 0 ? ends[i - 1] : 0;
    members[i].bytes = {TextOf(*spool).substr(begin, ends[i] - begin), spool};
  }
  SortByName(members);
  return members;
}

std::unique_ptr<ByteStream> Unpacker::Open(const InputFile& file) {
  const Bytes bytes = file.Load();
  std::unique_ptr<ByteStream> stream = Decompress(file.name, bytes, *this);
  return stream != nullptr ? std::move(stream) : std::make_unique<MemoryStream>(bytes);
}

Bytes Unpacker::Whole(const InputFile& file) {
  const Bytes bytes = file.Load();
  const std::unique_ptr<ByteStream> stream = Decompress(file.name, bytes, *this);
  return stream != nullptr ? Spooled(*stream) : bytes;
}

std::string Unpacker::Start(const InputFile& file, size_t bytes) {
  // A remote Parquet file is read by ranges, and so must not be downloaded just to be recognised.
  if (file.remote != nullptr) {
    const std::string_view magic = file.remote->Magic();
    if (magic.starts_with(kParquetMagic) && bytes <= magic.size()) {
      return std::string(magic.substr(0, bytes));
    }
  }
  std::string start(bytes, '\0');
  const std::unique_ptr<ByteStream> stream = Open(file);
  size_t size = 0;
  while (size < bytes) {
    const size_t count = stream->Read(std::span(start).subspan(size));
    if (count == 0) break;
    size += count;
  }
  start.resize(size);
  return start;
}

void Unpacker::Charge(const std::string& file, int64_t unpacked) {
  CheckFits(file, unpacked);  // So that the sum cannot overflow.
  CheckFits(file, unpacked_ += unpacked);
}

void Unpacker::CheckFits(const std::string& file, int64_t unpacked) const {
  const int64_t limit = limit_ > 0 ? limit_ : std::max(kLeastUnpacked, kMostExpansion * packed_);
  if (unpacked <= limit) return;
  Fail(ErrorCode::kResourceExhausted, file, " unpacks to more than the limit of ", limit,
       " bytes; if you expect that, raise it with --max-unpacked");
}

Bytes Unpacker::Spooled(ByteStream& stream) const {
  const auto spool = std::make_shared<Spool>(scratch_);
  std::vector<char> piece(kPieceBytes);
  while (const size_t count = stream.Read(piece)) {
    spool->Append(std::as_bytes(std::span(piece).first(count)));
  }
  spool->Seal();
  return {TextOf(*spool), spool};
}

}  // namespace gannet::internal
