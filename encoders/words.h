#pragma once

#include <string>
#include <vector>

#include "encoders/vocabulary.h"

namespace gannet::internal {

// The words of each text, in any language and regardless of case, by Unicode's rules.
std::vector<std::vector<Token>> WordsOf(const std::vector<std::string>& texts);

}  // namespace gannet::internal
