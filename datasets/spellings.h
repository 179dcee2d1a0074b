#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/names.h"

// Names that may be one thing spelt twice.
namespace gannet::internal {

// What to do with names that differ only in case, in width or in a final point.
enum class Spellings : uint8_t { kRefuse, kMerge, kKeep };
inline constexpr EnumNames<Spellings, 3> kSpellingsNames{{"refuse", "merge", "keep"}};

// How often each spelling occurs.
using WordCounts = std::map<std::string, uint64_t>;

// In Unicode's composed form, so that the two ways of writing an accent are one.
std::string ComposedName(std::string_view name);

// Equal for names that differ in no more than that.
std::string FoldedName(std::string_view name);

// The name that each word stands for. Unicode's two ways of writing an accent are always one name,
// and merged spellings take the commonest. `plural` says what they name, such as "classes".
std::map<std::string, std::string> UnifySpellings(const WordCounts& words, Spellings rule,
                                                  const char* plural);

}  // namespace gannet::internal
