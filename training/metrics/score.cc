#include "gannet/score.h"

#include <array>
#include <cmath>

namespace gannet {
namespace {

using ScoreField = std::pair<const char*, std::optional<double> Score::*>;
constexpr std::array kScoreFields{ScoreField{"accuracy", &Score::accuracy},
                                  ScoreField{"macro_f1", &Score::macro_f1},
                                  ScoreField{"roc_auc", &Score::roc_auc}};

}  // namespace

std::optional<double> Score::Get(const std::string& name) const {
  for (const auto& [known, value] : All()) {
    if (known == name) return value;
  }
  return std::nullopt;
}

void Score::Set(const std::string& name, double value) {
  if (name == "loss") {
    loss = value;
    return;
  }
  if (!std::isfinite(value)) return;
  for (const auto& [known, field] : kScoreFields) {
    if (known != name) continue;
    this->*field = value;
    return;
  }
  others[name] = value;
}

std::vector<std::pair<std::string, double>> Score::All() const {
  std::vector<std::pair<std::string, double>> figures;
  for (const auto& [name, field] : kScoreFields) {
    if (const std::optional<double> value = this->*field) figures.emplace_back(name, *value);
  }
  figures.insert(figures.end(), others.begin(), others.end());
  figures.emplace_back("loss", loss);
  return figures;
}

}  // namespace gannet
