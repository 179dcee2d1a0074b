#include "datasets/import/assemble/similar_names.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <string>

#include "base/quoted.h"
#include "datasets/spellings.h"

namespace gannet::internal {
namespace {

constexpr uint64_t kMostCompared = 200'000;

}  // namespace

void NoteSimilarNames(const NameTable& names, Summary& summary) {
  absl::flat_hash_map<size_t, uint64_t> seen;
  for (uint64_t i = 0; i < std::min(names.size(), kMostCompared); ++i) {
    const std::string folded = FoldedName(names[i]);
    const auto [first, fresh] = seen.emplace(std::hash<std::string>()(folded), i);
    if (!fresh && FoldedName(names[first->second]) == folded) {
      return summary.Note(Quoted(names[first->second]), " and ", Quoted(names[i]),
                          " are two nodes; if they are one, spell them alike");
    }
  }
}

}  // namespace gannet::internal
