#include "graph_engine/store/file_writer.h"

#include <algorithm>
#include <cstring>

namespace gannet::internal {
namespace {

static_assert(kHugePage % kBlockBytes == 0);
constexpr std::array<std::byte, kBlockBytes> kZeroBlock{};

}  // namespace

FileWriter::FileWriter(const std::filesystem::path& path)
    : file_(path, /*mode=*/0444), buffer_(sizeof(FileHeader) + kHugePage) {
  std::fill(buffer_.data(), pending(), std::byte{0});
}

void FileWriter::Begin(SectionId id, uint64_t element_bytes, uint32_t flags) {
  EndSection();
  sections_.push_back({id, flags, static_cast<uint32_t>(element_bytes), size(), 0});
}

void FileWriter::EndSection() {
  if (sections_.empty()) return;
  SectionEntry& last = sections_.back();
  last.count = (size() - last.offset) / last.element_bytes;
  AppendZeros(-size() % kSectionAlignment);
}

void FileWriter::Append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const uint64_t count = std::min(bytes.size(), kHugePage - used_);
    std::memcpy(pending() + used_, bytes.data(), count);
    used_ += count;
    bytes = bytes.subspan(count);
    if (used_ == kHugePage) Flush();
  }
}

void FileWriter::AppendZeros(uint64_t bytes) {
  const uint64_t head = std::min(bytes, -size() % kBlockBytes);
  Append(std::span(kZeroBlock).first(head));
  if (const uint64_t blocks = (bytes - head) / kBlockBytes; blocks > 0) {
    Flush();
    WriteHeldBack();
    checksums_.insert(checksums_.end(), blocks, Checksum(kZeroBlock));
    flushed_ += blocks * kBlockBytes;
  }
  Append(std::span(kZeroBlock).first((bytes - head) % kBlockBytes));
}

// Only the last call may leave a block unfinished.
void FileWriter::Flush() {
  for (uint64_t at = 0; at < used_; at += kBlockBytes) {
    checksums_.push_back(Checksum({pending() + at, std::min(kBlockBytes, used_ - at)}));
  }
  if (used_ == 0) return;
  file_.WriteAt(flushed_, {buffer_.data(), used_});
  file_.StartSync(flushed_, used_);
  std::memmove(buffer_.data(), buffer_.data() + used_, sizeof(FileHeader));
  flushed_ += used_;
  used_ = 0;
}

void FileWriter::WriteHeldBack() {
  file_.WriteAt(flushed_, {buffer_.data(), pending()});
  std::fill(buffer_.data(), pending(), std::byte{0});
}

uint64_t FileWriter::Finish() {
  EndSection();
  Flush();
  WriteHeldBack();
  const auto table = std::as_bytes(std::span(sections_));
  const auto checksums = std::as_bytes(std::span(checksums_));
  FileHeader header{.magic = kMagic,
                    .version = kFormatVersion,
                    .sections = static_cast<uint32_t>(sections_.size()),
                    .payload_bytes = flushed_,
                    .table_checksum = Checksum(table),
                    .blocks_checksum = Checksum(checksums)};
  header.digest = header.ComputeDigest();
  file_.WriteAt(sizeof(header) + flushed_, table);
  file_.WriteAt(sizeof(header) + flushed_ + table.size(), checksums);
  file_.WriteAt(0, std::as_bytes(std::span(&header, 1)));
  file_.Sync();
  return header.digest;
}

}  // namespace gannet::internal
