#include "encoders/vocabulary.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace gannet::internal {

Vocabulary::Vocabulary(const TokenCounts& counts, int64_t least_count, int64_t most) {
  std::vector<std::pair<int64_t, Token>> common;
  for (const auto& [token, count] : counts) {
    if (count >= least_count) common.emplace_back(count, token);
  }
  std::ranges::sort(common, std::greater());
  common.resize(std::min(std::ssize(common), most));
  for (const auto& [count, token] : common) Add(token, 1);
}

Vocabulary::Vocabulary(StoredNumbers& stored) {
  for (int64_t left = stored.NextWhole(); left > 0; --left) {
    const Token token = stored.NextWhole();
    Add(token, stored.Next());
  }
}

void Vocabulary::Save(std::vector<double>& stored) const {
  stored.push_back(static_cast<double>(size()));
  for (int64_t place = 0; place < size(); ++place) {
    stored.insert(stored.end(), {static_cast<double>(tokens_[place]), weights[place]});
  }
}

void Vocabulary::Add(Token token, double weight) {
  places_[token] = size();
  tokens_.push_back(token);
  weights.push_back(weight);
}

}  // namespace gannet::internal
