#pragma once

#include "training/settings/config.h"

// The settings that `gannet train` starts from. docs/training.md lists them.
namespace gannet::internal {

std::vector<std::string> RecipeNames();

// `auto`, except that the three citation graphs keep the settings of their papers.
std::string DefaultRecipe(const Graph& graph, const Task& task);

// Gives `config` what the recipe asks of its kind of model, on any graph.
void ApplyRecipe(const std::string& name, TrainConfig& config);

// Without validation nodes, nothing would stop a training early.
void LimitWithoutValidation(const Graph& graph, TrainConfig& config);

// The settings for a task on this graph. Without a task, the one for the graph's label. With
// `auto`, the inputs are still to be fitted and the model to be chosen: see auto_recipe.h.
TrainConfig Recipe(const std::string& name, const std::string& model, const Graph& graph,
                   std::shared_ptr<const Task> task = nullptr);

}  // namespace gannet::internal
