#include "graph_engine/build/stored_values.h"

#include <vector>

namespace gannet::internal {

NewNode StoredNode(const LocalShard& shard, uint64_t row) {
  const auto attribute = [&](int number) {
    return shard.Feature(Scope::kNode, number).Read(row).values;
  };
  return {.id = shard.nodes().Id(row),
          .type = *reinterpret_cast<const uint16_t*>(attribute(kTypeFeature)),
          .weight = *reinterpret_cast<const float*>(attribute(kWeightFeature))};
}

void ReadStoredValues(const LocalShard& shard, Scope scope, int feature, uint64_t item,
                      ValueVisitor visit) {
  const FeatureInfo& info = FeatureAt(shard.manifest().info, scope, feature);
  const int64_t index_bytes = IndexBytes(info);
  const DType dtype = info.kind == FeatureKind::kString ? DType::kUInt8 : info.dtype;
  const auto convert = [&](const ValueView& view, Time created, Time removed) {
    std::vector<int64_t> indices(index_bytes > 0 ? view.count : 0);
    for (int64_t i = 0; i < std::ssize(indices); ++i) {
      indices[i] = static_cast<int64_t>(view.Index(i, index_bytes));
    }
    const std::span bytes(view.values, view.count * ValueBytes(info));
    visit({feature, dtype, bytes, indices, created, removed});
  };
  shard.Feature(scope, feature).ForEachValue(item, convert);
}

}  // namespace gannet::internal
