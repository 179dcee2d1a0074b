#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "graph_engine/schema.h"

// The layout of a stored graph's files; docs/format.md specifies it. Numbers here are fixed for
// good, and a retired one is never reused.
namespace gannet::internal {

static_assert(std::endian::native == std::endian::little, "files are used in place");

inline constexpr std::array<char, 8> kMagic{'G', 'A', 'N', 'N', 'E', 'T', '\r', '\n'};
inline constexpr uint32_t kFormatVersion = 2;  // Which is written. Each earlier one is read too.
inline constexpr int kBlockBits = 14;          // A checksum covers 16 KiB.
inline constexpr uint64_t kBlockBytes = uint64_t{1} << kBlockBits;
inline constexpr uint64_t kSectionAlignment = 64;
inline constexpr const char* kManifestFile = "manifest.gannet";

std::string ShardFileName(int shard);
// Whether it is named like a manifest or a shard.
bool IsGraphFileName(const std::string& name);

// Sixteen digits.
std::string Hex(uint64_t value);

// XXH3, 64 bits, seed 0.
uint64_t Checksum(std::span<const std::byte> bytes);
inline uint64_t Checksum(const std::string& text) {
  return Checksum(std::as_bytes(std::span(text)));
}

// A file is: this header, the payload, the section table, a checksum for each payload block.
struct FileHeader {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t sections;
  uint64_t payload_bytes;
  uint64_t table_checksum;
  uint64_t blocks_checksum;  // Of the blocks' checksums, so that `digest` depends on every byte.
  std::array<uint64_t, 2> reserved;
  uint64_t digest;  // Of the fields above.

  uint64_t blocks() const { return (payload_bytes + kBlockBytes - 1) >> kBlockBits; }
  uint64_t ComputeDigest() const {
    return Checksum(std::as_bytes(std::span(this, 1)).first(offsetof(FileHeader, digest)));
  }
};
static_assert(sizeof(FileHeader) == kSectionAlignment);

enum class SectionKind : uint32_t {  // NOLINT(performance-enum-size): the size is the format's.
  kManifest = 1,
  kNodeIds = 2,
  kNodeSlots = 3,
  kListing = 4,  // Index: the Listing number.
  kRowOffsets = 5,
  kTargets = 6,
  kRowCumulative = 7,
  kCreated = 8,
  kRemoved = 9,
  // Index: the Scope.
  kTypes = 10,
  kWeights = 11,
  kDrawOrder = 12,
  kDrawCumulative = 13,
  // Index: FeatureSection.
  kFeatureVersions = 14,
  kFeatureCreated = 15,
  kFeatureRemoved = 16,
  kFeatureOffsets = 17,
  kFeatureIndices = 18,
  kFeatureValues = 19,
  kFeatureItems = 20,
  kImportRecord = 21,  // In the manifest's file, and optional.
};
inline constexpr SectionKind kLastSectionKind = SectionKind::kImportRecord;

struct SectionId {
  SectionKind kind;
  uint32_t index = 0;

  auto operator<=>(const SectionId&) const = default;
};

constexpr SectionId ScopedSection(SectionKind kind, Scope scope) {
  return {kind, static_cast<uint32_t>(scope)};
}

constexpr SectionId FeatureSection(SectionKind kind, Scope scope, int feature) {
  return {kind, static_cast<uint32_t>(2 * (feature - kNameFeature) + static_cast<int>(scope))};
}

inline constexpr uint32_t kSectionRequired = 1;

struct SectionEntry {
  SectionId id;
  uint32_t flags;
  uint32_t element_bytes;
  uint64_t offset;  // From the start of the payload.
  uint64_t count;
};
static_assert(sizeof(SectionEntry) == 32);

}  // namespace gannet::internal
