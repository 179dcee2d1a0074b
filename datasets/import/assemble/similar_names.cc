#include "datasets/import/assemble/similar_names.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <unicode/bytestream.h>
#include <unicode/errorcode.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <string>

#include "base/quoted.h"

namespace gannet::internal {
namespace {

constexpr uint64_t kMostCompared = 200'000;

// Unicode's NFKC_Casefold, and without a final point.
std::string Folded(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  // ASCII folds to lower case, and most names are ASCII.
  if (std::ranges::all_of(name, absl::ascii_isascii))
    return absl::AsciiStrToLower(std::string(name));
  std::string folded;
  icu::ErrorCode status;
  icu::StringByteSink<std::string> sink(&folded);
  if (const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status)) {
    folding->normalizeUTF8(/*options=*/0, name, sink, /*edits=*/nullptr, status);
  }
  if (status.isFailure()) Fail(ErrorCode::kInternal, "cannot compare names: ", status.errorName());
  return folded;
}

}  // namespace

void NoteSimilarNames(const char* plural, uint64_t count,
                      const std::function<std::string_view(uint64_t)>& name, Summary& summary) {
  absl::flat_hash_map<size_t, uint64_t> seen;
  for (uint64_t i = 0; i < std::min(count, kMostCompared); ++i) {
    const std::string folded = Folded(name(i));
    const auto [first, fresh] = seen.emplace(std::hash<std::string>()(folded), i);
    if (!fresh && Folded(name(first->second)) == folded) {
      return summary.Note(Quoted(name(first->second)), " and ", Quoted(name(i)), " are two ",
                          plural, "; if they are one, spell them alike");
    }
  }
}

}  // namespace gannet::internal
