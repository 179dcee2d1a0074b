#include "graph_engine/store/format.h"

#include <fnmatch.h>
#include <xxhash.h>

#include <iomanip>

#include "base/fail.h"

// XXH3 on the processor's widest vectors. Only some builds of the library have it, and the one that
// is loaded may be another than was linked, as in a conda environment.
extern "C" [[gnu::weak]] XXH64_hash_t XXH3_64bits_dispatch(const void* bytes, size_t size);

namespace gannet::internal {

std::string ShardFileName(int shard) {
  return Text("shard-", std::setw(4), std::setfill('0'), shard, ".gannet");
}

bool IsGraphFileName(const std::string& name) {
  return name == kManifestFile ||
         fnmatch("shard-[0-9][0-9][0-9][0-9].gannet", name.c_str(), 0) == 0;
}

std::string Hex(uint64_t value) { return Text(std::hex, std::setw(16), std::setfill('0'), value); }

uint64_t Checksum(std::span<const std::byte> bytes) {
  const auto hash = XXH3_64bits_dispatch != nullptr ? XXH3_64bits_dispatch : XXH3_64bits;
  return hash(bytes.data(), bytes.size());
}

}  // namespace gannet::internal
