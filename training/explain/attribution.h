#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "gannet/tensor_batch.h"

// Expected gradients (Erion et al. 2021). In each round, every row of every input is mixed with a
// stand-in, such as another node's row, and the score's gradient there is multiplied by their
// difference. Over rounds with mixtures from 0 to 1, the products add up to the score less the mean
// score of the stand-ins. A single gradient would miss whatever has saturated the model.
namespace gannet::internal {

// One input of a model, on the CPU.
struct VariedInput {
  NodeInput actual;
  NodeInput stand_ins;  // Rows of the same width, and dense or sparse alike.
  // Row i takes the stand-ins of `groups[group_of[i]]` in turn. Without groups, it takes them all.
  std::vector<std::vector<int64_t>> groups;
  std::vector<int32_t> group_of;
  std::vector<std::string> columns;  // For each input in a row, the column that it comes from.
  int64_t own_rows = 0;              // So many first rows are those of what is explained.
};

struct InputEffects {
  struct OfColumn {
    double own = 0;
    double others = 0;
  };
  struct OfRow {
    double effect = 0;
    std::string column;  // With the largest effect in the same direction.
    double of_column = 0;
  };

  std::map<std::string, OfColumn> columns;
  std::vector<OfRow> rows;
};

struct Attribution {
  double typical = 0;  // The mean score of the stand-ins.
  std::vector<InputEffects> inputs;
};

// From a value for each input to one number.
using ScoreOfInputs = std::function<at::Tensor(std::span<const NodeInput>)>;

// A pass uses each of so many stand-ins once. Passes go on until the effects add up.
inline constexpr int64_t kRoundsOfAPass = 256;

Attribution Attribute(const std::vector<VariedInput>& inputs, int64_t most_rounds,
                      at::Device device, const ScoreOfInputs& score);

}  // namespace gannet::internal
