#include "training/explain/attribution.h"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/autograd.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/random.h"
#include "training/inference/model_layers.h"

namespace gannet::internal {
namespace {

// For each row, its stand-in in this round. Over the rounds a row takes its group's one by one, so
// that their mean is the group's.
Array<int64_t> StandInsOfRound(const VariedInput& input, int64_t rows, int64_t all, int64_t round) {
  Array<int64_t> chosen(rows);
  for (int64_t row = 0; row < rows; ++row) {
    const uint64_t turn = Mix(row) % INT32_MAX + round;
    if (input.groups.empty()) {
      chosen[row] = static_cast<int64_t>(turn % all);
    } else {
      const std::vector<int64_t>& group = input.groups[input.group_of[row]];
      chosen[row] = group[turn % group.size()];
    }
  }
  return chosen;
}

// Adds up the effects of one input over the rounds.
class InputPath {
 public:
  explicit InputPath(const VariedInput& input, int64_t rows) : input_(input) {
    effects_.rows.resize(rows);
    sums_.reserve(input.columns.size());
    for (const std::string& column : input.columns) sums_.push_back(&effects_.columns[column]);
  }
  virtual ~InputPath() = default;

  // The input with this share of the actual values. `leaf` then takes the gradient.
  virtual NodeInput Mixed(int64_t round, double share, at::Device device) = 0;
  // For the last mixture, already divided by the rounds of a pass. Returns the effects' sum.
  virtual double AddGradient(const at::Tensor& gradient) = 0;
  virtual InputEffects Finish() = 0;

  at::Tensor leaf;

 protected:
  int64_t rows() const { return std::ssize(effects_.rows); }

  void Add(int64_t row, int64_t input, double effect) {
    effects_.rows[row].effect += effect;
    InputEffects::OfColumn& sums = *sums_[input];
    if (row < input_.own_rows) {
      sums.own += effect;
    } else {
      sums.others += effect;
    }
  }

  // The last effects of a row. Its inputs ascend, and so come column by column.
  void FinishRow(int64_t row, const std::vector<std::pair<int64_t, float>>& effects) {
    for (const auto& [input, effect] : effects) Add(row, input, effect);
    InputEffects::OfRow& total = effects_.rows[row];
    double sum = 0;
    for (size_t i = 0; i < effects.size(); ++i) {
      const int64_t input = effects[i].first;
      sum += effects[i].second;
      if (i + 1 < effects.size() && sums_[effects[i + 1].first] == sums_[input]) continue;
      if (sum * total.effect > total.of_column * total.effect) {
        total.column = input_.columns[input];
        total.of_column = sum;
      }
      sum = 0;
    }
  }

  const VariedInput& input_;
  InputEffects effects_;

 private:
  std::vector<InputEffects::OfColumn*> sums_;  // By input.
};

class DensePath final : public InputPath {
 public:
  explicit DensePath(const VariedInput& input)
      : InputPath(input, std::get<at::Tensor>(input.actual).size(0)),
        actual_(std::get<at::Tensor>(input.actual)),
        totals_(at::zeros_like(actual_)) {}

  NodeInput Mixed(int64_t round, double share, at::Device device) override {
    const auto& all = std::get<at::Tensor>(input_.stand_ins);
    const at::Tensor stand_ins =
        all.index_select(0, ToTensor(StandInsOfRound(input_, rows(), all.size(0), round)));
    difference_ = actual_ - stand_ins;
    return leaf = stand_ins.add(difference_, share).to(device).requires_grad_();
  }

  double AddGradient(const at::Tensor& gradient) override {
    const at::Tensor effects = gradient * difference_;
    totals_ += effects;
    return effects.sum(at::kDouble).item<double>();
  }

  InputEffects Finish() override {
    const auto totals = totals_.accessor<float, 2>();
    std::vector<std::pair<int64_t, float>> effects(totals.size(1));
    for (int64_t row = 0; row < rows(); ++row) {
      for (int64_t i = 0; i < totals.size(1); ++i) effects[i] = {i, totals[row][i]};
      FinishRow(row, effects);
    }
    return std::move(effects_);
  }

 private:
  at::Tensor actual_;
  at::Tensor difference_;
  at::Tensor totals_;
};

// A mixed row has the entries of the actual row, and then those of its stand-in.
class SparsePath final : public InputPath {
 public:
  explicit SparsePath(const VariedInput& input)
      : InputPath(input, std::get<SparseMatrix>(input.actual).pattern.num_rows()),
        actual_(input.actual),
        stand_ins_(input.stand_ins),
        totals_(actual_.values.size()) {}

  NodeInput Mixed(int64_t round, double share, at::Device device) override {
    chosen_ = StandInsOfRound(input_, rows(), std::ssize(stand_ins_.offsets) - 1, round);
    Array<int64_t> offsets{0};
    Array<int32_t> columns;
    Array<float> values;
    const auto append = [&](const Entries& from, int64_t row, double factor) {
      for (int64_t i = from.offsets[row]; i < from.offsets[row + 1]; ++i) {
        columns.push_back(from.columns[i]);
        values.push_back(static_cast<float>(factor * from.values[i]));
      }
    };
    for (int64_t row = 0; row < rows(); ++row) {
      append(actual_, row, share);
      append(stand_ins_, chosen_[row], 1 - share);
      offsets.push_back(std::ssize(columns));
    }
    leaf = ToTensor(std::move(values)).to(device).requires_grad_();
    const Adjacency pattern(ToTensor(std::move(offsets)), ToTensor(std::move(columns)),
                            std::ssize(input_.columns));
    return SparseMatrix{pattern.To(device), leaf};
  }

  double AddGradient(const at::Tensor& gradient) override {
    const Array<float> slopes = ToArray<float>(gradient);
    const float* slope = slopes.data();
    double sum = 0;
    for (int64_t row = 0; row < rows(); ++row) {
      for (int64_t i = actual_.offsets[row]; i < actual_.offsets[row + 1]; ++i) {
        const float effect = *slope++ * actual_.values[i];
        totals_[i] += effect;
        sum += effect;
      }
      const int64_t other = chosen_[row];
      for (int64_t i = stand_ins_.offsets[other]; i < stand_ins_.offsets[other + 1]; ++i) {
        const float effect = -*slope++ * stand_ins_.values[i];
        Add(row, stand_ins_.columns[i], effect);
        sum += effect;
      }
    }
    return sum;
  }

  InputEffects Finish() override {
    for (int64_t row = 0; row < rows(); ++row) {
      std::vector<std::pair<int64_t, float>> effects;
      for (int64_t i = actual_.offsets[row]; i < actual_.offsets[row + 1]; ++i) {
        effects.emplace_back(actual_.columns[i], totals_[i]);
      }
      FinishRow(row, effects);
    }
    return std::move(effects_);
  }

 private:
  struct Entries {
    explicit Entries(const NodeInput& input)
        : offsets(ToArray<int64_t>(std::get<SparseMatrix>(input).pattern.offsets())),
          columns(ToArray<int32_t>(std::get<SparseMatrix>(input).pattern.columns())),
          values(ToArray<float>(std::get<SparseMatrix>(input).values)) {}

    Array<int64_t> offsets;
    Array<int32_t> columns;
    Array<float> values;
  };

  Entries actual_;
  Entries stand_ins_;
  Array<int64_t> chosen_;
  std::vector<float> totals_;  // By actual entry.
};

InputEffects MeanOverPasses(InputEffects effects, double passes) {
  for (auto& [name, column] : effects.columns)
    column = {column.own / passes, column.others / passes};
  for (InputEffects::OfRow& row : effects.rows) {
    row.effect /= passes;
    row.of_column /= passes;
  }
  return effects;
}

// All the inputs' paths, and the score along them.
class Paths {
 public:
  Paths(const std::vector<VariedInput>& inputs, at::Device device, const ScoreOfInputs& score)
      : device_(device), score_(score) {
    for (const VariedInput& input : inputs) {
      if (std::holds_alternative<at::Tensor>(input.actual)) {
        paths_.push_back(std::make_unique<DensePath>(input));
      } else {
        paths_.push_back(std::make_unique<SparsePath>(input));
      }
    }
  }

  double Score(int64_t round, double share) {
    const at::NoGradGuard no_grad;
    return Mixed(round, share).item<double>();
  }

  // Returns the sum of the effects that it adds.
  double AddPass(Stream stream, int64_t rounds) {
    const Permutation shares(stream,
                             rounds);  // So that a stand-in's turn says nothing of the share.
    const auto count = static_cast<double>(rounds);
    double sum = 0;
    for (int64_t round = 0; round < rounds; ++round) {
      const at::AutoGradMode with_gradients(true);
      const double share = (static_cast<double>(shares[round]) + stream.Uniform(round)) / count;
      const at::Tensor value = Mixed(round, share) / count;
      std::vector<at::Tensor> leaves;
      leaves.reserve(paths_.size());
      for (const auto& path : paths_) leaves.push_back(path->leaf);
      const std::vector<at::Tensor> gradients =
          torch::autograd::grad({value}, leaves, {}, /*retain_graph=*/false, /*create_graph=*/false,
                                /*allow_unused=*/true);
      for (size_t i = 0; i < paths_.size(); ++i) {
        if (gradients[i].defined()) sum += paths_[i]->AddGradient(gradients[i].cpu());
      }
    }
    return sum;
  }

  std::vector<InputEffects> Finish(double passes) {
    std::vector<InputEffects> effects;
    effects.reserve(paths_.size());
    for (const auto& path : paths_) effects.push_back(MeanOverPasses(path->Finish(), passes));
    return effects;
  }

 private:
  at::Tensor Mixed(int64_t round, double share) {
    std::vector<NodeInput> mixed;
    mixed.reserve(paths_.size());
    for (const auto& path : paths_) mixed.push_back(path->Mixed(round, share, device_));
    return score_(mixed);
  }

  at::Device device_;
  const ScoreOfInputs& score_;
  std::vector<std::unique_ptr<InputPath>> paths_;
};

}  // namespace

Attribution Attribute(const std::vector<VariedInput>& inputs, int64_t most_rounds,
                      at::Device device, const ScoreOfInputs& score) {
  constexpr double kTolerance = 0.03;
  const int64_t rounds = std::min(most_rounds, kRoundsOfAPass);
  Paths paths(inputs, device, score);
  const double actual = paths.Score(0, 1);
  double typical = 0;
  double distance = 0;  // From a stand-ins' score to the actual one, in the mean.
  for (int64_t round = 0; round < rounds; ++round) {
    const double other = paths.Score(round, 0);
    typical += other / static_cast<double>(rounds);
    distance += std::abs(actual - other) / static_cast<double>(rounds);
  }

  // A sure model changes its mind within a small part of the way, which few rounds hit.
  double sum = 0;
  double passes = 0;
  for (int64_t pass = 0; pass < most_rounds / rounds; ++pass) {
    sum += paths.AddPass(Stream(pass), rounds);
    ++passes;
    if (std::abs(sum / passes - (actual - typical)) <= kTolerance * distance) break;
  }
  return {typical, paths.Finish(passes)};
}

}  // namespace gannet::internal
