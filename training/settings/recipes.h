#pragma once

#include "training/settings/config.h"

// The settings that `gannet train` starts from. docs/training.md lists them.
namespace gannet::internal {

std::vector<std::string> RecipeNames();

// Gives `config` what the recipe asks of its kind of model, on any graph.
void ApplyRecipe(const std::string& name, TrainConfig& config);

// The settings for a task on this graph's "features". Without a name, the recipe that suits the
// graph. Without a task, the default one on the graph's "label".
TrainConfig Recipe(const std::string& name, const std::string& model, const Graph& graph,
                   std::shared_ptr<const Task> task = nullptr);

}  // namespace gannet::internal
