#pragma once

#include <functional>

#include "datasets/import/io/input_file.h"
#include "datasets/import/staging/corrections.h"
#include "datasets/import/staging/row_buffer.h"
#include "datasets/import/summary.h"

namespace gannet::internal {

// Calls `attempt` with an empty summary, and again for as long as it finds a guess to correct.
inline Summary ReadUntilSettled(Corrections corrections, Unpacker& unpacker,
                                const std::function<void(Corrections&, Summary&)>& attempt) {
  while (true) {
    Summary summary;
    try {
      attempt(corrections, summary);
      return summary;
    } catch (const NeedNames& id) {
      // Integer ids are quicker and smaller, so names cost a second reading.
      corrections.first_name = id.where;
    } catch (const ReadAgain&) {  // NOLINT(bugprone-empty-catch): the corrections say what is new.
    }
    unpacker.Forgive();
  }
}

}  // namespace gannet::internal
