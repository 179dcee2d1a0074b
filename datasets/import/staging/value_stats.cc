#include "datasets/import/staging/value_stats.h"

#include <algorithm>

#include "base/fail.h"
#include "graph_engine/build/values.h"
#include "graph_engine/dtype.h"

namespace gannet::internal {
namespace {

void SetRank(std::vector<int64_t>& extents, size_t rank) {
  Require(extents.empty() || extents.size() == rank, "a feature has ", extents.size(),
          " coordinates for each number in one row, and ", rank, " in another");
  extents.resize(rank);
}

}  // namespace

void ValueStats::Add(const FeatureValue& value) {
  const int64_t count = CountOf(value);
  ++values;
  missing |= CheckValue(value);
  nonzeros += CountNonZero(value.dtype, value.bytes.data(), count);
  dtypes |= 1U << static_cast<int>(value.dtype);
  timed |= value.created != kAlways || value.removed != kNever;
  if (count == 0) return;
  SetRank(extents, std::max<size_t>(1, value.indices.size() / count));
  if (value.indices.empty()) extents[0] = std::max(extents[0], count);
  for (size_t i = 0; i < value.indices.size(); ++i) {
    RequireInRange("an index", value.indices[i], 0, INT64_MAX - 1);
    int64_t& extent = extents[i % extents.size()];
    extent = std::max(extent, value.indices[i] + 1);
  }
}

void ValueStats::Add(const ValueStats& other) {
  values += other.values;
  nonzeros += other.nonzeros;
  dtypes |= other.dtypes;
  timed |= other.timed;
  missing |= other.missing;
  if (!other.extents.empty()) SetRank(extents, other.extents.size());
  for (size_t i = 0; i < other.extents.size(); ++i) {
    extents[i] = std::max(extents[i], other.extents[i]);
  }
}

}  // namespace gannet::internal
