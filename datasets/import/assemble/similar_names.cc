#include "datasets/import/assemble/similar_names.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <string>

#include "base/quoted.h"

namespace gannet::internal {
namespace {

constexpr uint64_t kMostCompared = 200'000;

// An accented Latin letter becomes '?', whether it is one character or a letter and a mark.
std::string Folded(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  const auto byte = [&](size_t at) {
    return at < name.size() ? static_cast<unsigned char>(name[at]) : 0;
  };
  std::string folded;
  for (size_t at = 0; at < name.size(); ++at) {
    if (byte(at) >= 0xc3 && byte(at) <= 0xc5) {
      folded += '?';
      ++at;
    } else if (byte(at) == 0xcc && !folded.empty()) {
      folded.back() = '?';
      ++at;
    } else if (byte(at) == 0xef && (byte(at + 1) | 1) == 0xbd) {  // Full-width ASCII.
      folded += absl::ascii_tolower(
          static_cast<unsigned char>((byte(at + 1) & 1) * 64 + (byte(at + 2) & 63) + 32));
      at += 2;
    } else {
      folded += absl::ascii_tolower(name[at]);
    }
  }
  return folded;
}

}  // namespace

void NoteLookalikes(const char* plural, uint64_t count,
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
