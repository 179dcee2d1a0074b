#pragma once

#include <optional>
#include <vector>

#include "base/random.h"
#include "training/settings/configure.h"

namespace gannet::internal {

// Settings to try: one of the candidates that `gannet train` would choose among, with some changes.
struct Proposal {
  size_t candidate = 0;
  Json changes = Json::object();  // As flags give them.

  bool operator==(const Proposal&) const = default;
};

// The settings that `gannet tune` may try. It never changes one that the user gave.
class SearchSpace {
 public:
  SearchSpace(const Json& chosen, const Graph& stored, const Log& log);

  const Graph& graph() const { return candidates_.graph; }
  TrainConfig ConfigOf(const Proposal& proposal) const;

  // The candidates, and then other kinds of model that often do well on such a graph. Where
  // labels are few, each follows again with consistency.
  std::vector<Proposal> Starts() const;
  // The parent, with one to three settings moved a step or two. Nothing if that is no model.
  std::optional<Proposal> Near(const Proposal& parent, Stream stream) const;

  // The flags that give `gannet train` these settings.
  std::string FlagsOf(const Proposal& proposal) const;

 private:
  struct Axis {
    const char* key;
    std::vector<Json> steps;  // Numbers ascend.
  };

  std::vector<Proposal> KindsOfModel() const;
  std::vector<Axis> AxesOf(const TrainConfig& config) const;
  bool IsFree(const std::string& key, const TrainConfig& config) const;
  std::optional<Proposal> Changed(Proposal proposal, const Json& changes) const;

  Json chosen_;
  CandidateConfigs candidates_;
};

}  // namespace gannet::internal
