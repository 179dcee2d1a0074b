#pragma once

#include <filesystem>
#include <span>

#include "base/json.h"
#include "base/publish.h"
#include "gannet/workers.h"
#include "training/settings/config.h"

// What the cases that time training steps share.
namespace gannet {

// Trains for so many steps, and times those after `warm_up`. Since batches are made ahead, a single
// step says little, so each time is the mean of ten by the clock. The work is that of step 20.
internal::Json TimeSteps(const Graph& graph, internal::TrainConfig config, const Workers& workers,
                         int64_t steps, int64_t warm_up);

// As the peers read it.
template <class T>
void WriteRaw(const std::filesystem::path& file, const Array<T>& array) {
  internal::PublishFile(file,
                        {reinterpret_cast<const char*>(array.data()), array.size() * sizeof(T)});
}

}  // namespace gannet
