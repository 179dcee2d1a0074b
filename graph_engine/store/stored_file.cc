#include "graph_engine/store/stored_file.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "base/fail.h"

namespace gannet::internal {

StoredFile::StoredFile(const std::filesystem::path& path, std::optional<uint64_t> digest)
    : path_(path),
      absolute_path_(absolute(path)),
      file_(path),
      modified_ns_(file_.state_when_mapped().modified_ns) {
  ReadHeader();
  if (digest && *digest != header_.digest) Damaged("it belongs to another graph or shard");
  ReadSections();
  file_.PreferHugePages();
  checked_.reset(static_cast<uint8_t*>(std::calloc(header_.blocks() + 1, 1)));
  if (!checked_) throw std::bad_alloc();
}

void StoredFile::ReadHeader() {
  if (file_.size() < sizeof(header_)) Damaged(Text("it has only ", file_.size(), " bytes"));
  std::memcpy(&header_, file_.data(), sizeof(header_));
  if (header_.magic != kMagic) Damaged("it does not start like a Gannet graph file");
  if (header_.digest != header_.ComputeDigest()) Damaged("its header has a wrong checksum");
  if (header_.version < 1 || header_.version > kFormatVersion) {
    Fail(ErrorCode::kFailedPrecondition, path_, " has format version ", header_.version,
         " and this Gannet reads up to ", kFormatVersion, "; upgrade Gannet");
  }
  const uint64_t expected = sizeof(header_) + header_.payload_bytes +
                            header_.sections * sizeof(SectionEntry) +
                            header_.blocks() * sizeof(uint64_t);
  if (header_.payload_bytes > file_.size() || expected != file_.size()) {
    Damaged(Text("it has ", file_.size(), " bytes where ", expected, " were written",
                 file_.size() < expected ? " (truncated)" : ""));
  }
  if (header_.payload_bytes % kSectionAlignment != 0) Damaged("its payload is not aligned");
}

void StoredFile::ReadSections() {
  const std::span table(reinterpret_cast<const SectionEntry*>(payload() + header_.payload_bytes),
                        header_.sections);
  if (Checksum(std::as_bytes(table)) != header_.table_checksum) {
    Damaged("its section table has a wrong checksum");
  }
  checksums_ = reinterpret_cast<const uint64_t*>(table.data() + table.size());
  for (const SectionEntry& entry : table) {
    const bool known = entry.id.kind >= SectionKind::kManifest && entry.id.kind <= kLastSectionKind;
    if (!known && (entry.flags & kSectionRequired) != 0) {
      Fail(ErrorCode::kFailedPrecondition, path_, " needs a section of kind ",
           static_cast<uint32_t>(entry.id.kind), " that this Gannet does not know; upgrade Gannet");
    }
    const bool inside = entry.element_bytes > 0 && entry.offset % kSectionAlignment == 0 &&
                        entry.offset <= header_.payload_bytes &&
                        entry.count <= (header_.payload_bytes - entry.offset) / entry.element_bytes;
    if (!inside || !sections_.emplace(entry.id, entry).second) Damaged("a section is misplaced");
  }
}

const SectionEntry* StoredFile::Find(SectionId id) const {
  const auto found = sections_.find(id);
  return found == sections_.end() ? nullptr : &found->second;
}

void StoredFile::CheckBlock(uint64_t block) const {
  const uint64_t begin = block << kBlockBits;
  const uint64_t size = std::min(kBlockBytes, header_.payload_bytes - begin);
  if (Checksum({payload() + begin, size}) != checksums_[block]) {
    Damaged(
        Text("the ", size, " bytes at offset ", sizeof(header_) + begin, " have a wrong checksum"));
  }
  std::atomic_ref(checked_.get()[block]).store(1, std::memory_order_relaxed);
}

void StoredFile::CheckEverything() const {
  if (header_.payload_bytes > 0) Check(0, header_.payload_bytes);
  if (Checksum(std::as_bytes(std::span(checksums_, header_.blocks()))) != header_.blocks_checksum) {
    Damaged("its list of checksums has a wrong checksum");
  }
}

bool StoredFile::HasChanged() const {
  // This also notices the zeros that the guard leaves.
  if (std::memcmp(file_.data(), &header_, sizeof(header_)) != 0) return true;
  const FileState& before = file_.state_when_mapped();
  const std::optional<FileState> now = FileStateAt(absolute_path_);
  // A file that was renamed or removed stays mapped as it was.
  if (!now || now->device != before.device || now->inode != before.inode) return false;
  if (now->size != before.size) return true;
  if (now->modified_ns == modified_ns_) return false;
  try {  // Perhaps it was only touched.
    for (uint64_t block = 0; block < header_.blocks(); ++block) CheckBlock(block);
    CheckEverything();
  } catch (const Error&) {
    return true;
  }
  modified_ns_ = now->modified_ns;
  return false;
}

void StoredFile::CheckUnchanged() const {
  if (!changed_ && !HasChanged()) return;
  changed_ = true;
  Fail(ErrorCode::kDataLoss, path_,
       " was overwritten while it was in use; replace a graph by renaming its folder, or with "
       "gannet import --force, and then open or serve it again");
}

void StoredFile::Damaged(std::string_view why) const {
  Fail(ErrorCode::kDataLoss, path_, " is damaged: ", why, "; copy or build the graph again");
}

}  // namespace gannet::internal
