#include "datasets/spellings.h"

#include <absl/strings/ascii.h>
#include <unicode/bytestream.h>
#include <unicode/errorcode.h>
#include <unicode/normalizer2.h>

#include <algorithm>

#include "base/fail.h"
#include "base/quoted.h"

namespace gannet::internal {
namespace {

std::string InNormalForm(std::string_view name, const icu::Normalizer2* (*form)(UErrorCode&)) {
  std::string normal;
  icu::ErrorCode status;
  icu::StringByteSink<std::string> sink(&normal);
  if (const icu::Normalizer2* normalizer = form(status)) {
    normalizer->normalizeUTF8(/*options=*/0, name, sink, /*edits=*/nullptr, status);
  }
  if (status.isFailure()) Fail(ErrorCode::kInternal, "cannot compare names: ", status.errorName());
  return normal;
}

}  // namespace

std::string ComposedName(std::string_view name) {
  return InNormalForm(name, icu::Normalizer2::getNFCInstance);
}

std::string FoldedName(std::string_view name) {
  if (name.ends_with('.')) name.remove_suffix(1);
  // ASCII folds to lower case, and most names are ASCII.
  if (std::ranges::all_of(name, absl::ascii_isascii)) {
    return absl::AsciiStrToLower(std::string(name));
  }
  return InNormalForm(name, icu::Normalizer2::getNFKCCasefoldInstance);
}

std::map<std::string, std::string> UnifySpellings(const WordCounts& words, Spellings rule,
                                                  const char* plural) {
  std::map<std::string, WordCounts> alike;
  for (const auto& [word, count] : words) alike[FoldedName(word)][ComposedName(word)] += count;

  std::map<std::string, std::string> names;
  for (const auto& [word, count] : words) {
    const WordCounts& group = alike[FoldedName(word)];
    Require(group.size() == 1 || rule != Spellings::kRefuse, Quoted(group.begin()->first), " and ",
            Quoted(group.rbegin()->first), " could be two ", plural,
            " or one; pass --spellings keep for two, or --spellings merge for one");
    const auto commonest = std::ranges::max_element(group, {}, &WordCounts::value_type::second);
    names[word] = rule == Spellings::kMerge ? commonest->first : ComposedName(word);
  }
  return names;
}

}  // namespace gannet::internal
