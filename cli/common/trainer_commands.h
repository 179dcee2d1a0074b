#pragma once

#include <array>
#include <string>

#include "base/clock.h"

namespace gannet::cli {

// The commands that `gannet` hands to `gannet-train`.
struct TrainCommand {
  const char* name;
  const char* help;
};
inline constexpr std::array kTrainCommands{
    TrainCommand{"train", "Train a model on a graph"},
    TrainCommand{"tune", "Search for the settings that give the best model, and keep that model"},
    TrainCommand{"eval", "Measure a trained model on a graph"},
    TrainCommand{"predict", "Write a trained model's predictions for a graph"},
    TrainCommand{"explain", "Name the columns and neighbours that moved one prediction"},
    TrainCommand{"doctor", "Show the libraries and devices in use, and what is wrong with them"}};

// A program that starts `gannet-train` tells it when, since it loads LibTorch before it can read a
// clock. The value is a StartMark.
inline constexpr const char* kStartVariable = "GANNET_STARTED";
inline std::string StartMark() {
  return std::to_string(internal::Clock::now().time_since_epoch().count());
}

}  // namespace gannet::cli
