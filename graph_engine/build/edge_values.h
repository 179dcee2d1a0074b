#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "graph_engine/build/scratch.h"
#include "graph_engine/build/values.h"

namespace gannet::internal {

// The features of edges, by handle: those that were given, and the sums that merging makes.
class EdgeValues {
 public:
  // The items of `given` are the handles of a RowLog.
  EdgeValues(const Scratch& scratch, std::vector<FeatureSource> given);

  // Orders two edges by their stored bytes.
  std::strong_ordering Compare(uint64_t a, uint64_t b) const;

  // Adds up the values of some edges. Strings, labels, splits and times must be equal instead.
  class Sum {
   public:
    explicit Sum(EdgeValues& values) : values_(values) {}

    void Add(uint64_t handle);
    // Returns the sum's handle, and starts a new sum.
    uint64_t Finish();

   private:
    struct Total {
      std::map<int64_t, double> numbers;
      std::vector<std::byte> kept;  // Of a value that is not added.
      DType dtype = DType::kUInt8;
    };

    EdgeValues& values_;
    std::map<std::tuple<int, Time, Time>, Total> totals_;
  };

  // Ends the summing. The sources take handles of either kind, and need this object.
  std::vector<FeatureSource> Seal();

 private:
  std::vector<FeatureSource> given_;
  std::mutex mutex_;
  Spool sums_;
};

}  // namespace gannet::internal
