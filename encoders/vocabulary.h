#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "encoders/stored_numbers.h"

namespace gannet::internal {

// Stands for a category, a word, a node or a column. It has 52 bits, so that a double holds it.
using Token = uint64_t;
constexpr Token TokenOfHash(uint64_t hash) { return hash >> 12; }

using TokenCounts = absl::flat_hash_map<Token, int64_t>;

// The tokens that have an input of their own, each with a weight.
class Vocabulary {
 public:
  // The `most` commonest of those that occur `least_count` times or more. Their weights are 1.
  Vocabulary(const TokenCounts& counts, int64_t least_count, int64_t most);
  explicit Vocabulary(StoredNumbers& stored);
  void Save(std::vector<double>& stored) const;

  int64_t size() const { return std::ssize(tokens_); }
  Token token(int64_t place) const { return tokens_[place]; }
  std::optional<int64_t> Find(Token token) const {
    const auto found = places_.find(token);
    return found == places_.end() ? std::nullopt : std::optional(found->second);
  }

  std::vector<double> weights;

 private:
  void Add(Token token, double weight);

  std::vector<Token> tokens_;
  absl::flat_hash_map<Token, int64_t> places_;
};

}  // namespace gannet::internal
