#pragma once

#include <cstdint>

#include "encoders/rescaler.h"
#include "gannet/gat_query.h"
#include "training/settings/config.h"

namespace gannet::internal {

// A model without encoders meets other graphs than the one that it was trained on. This makes their
// numbers mean what it learned, or refuses them with kFailedPrecondition.
class InputAdapter {
 public:
  // These two leave the numbers as they are.
  InputAdapter() = default;
  explicit InputAdapter(FeatureForm form) : form_(form) {}
  InputAdapter(const TrainConfig& config, const Graph& graph);

  FeatureForm form() const { return form_; }  // In which to read the node features.
  void AdaptNodes(Batch& batch) const;
  void AdaptEdges(Batch& batch) const;

 private:
  Rescaler nodes_;
  Rescaler edges_;
  FeatureForm form_ = FeatureForm::kAsStored;
};

}  // namespace gannet::internal
