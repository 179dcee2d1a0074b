#include "graph_engine/shard/feature_column.h"

#include <cstring>

namespace gannet::internal {

FeatureColumn::FeatureColumn(const StoredFile& file, Scope scope, int number,
                             const FeatureInfo& info)
    : dense_width_(info.kind == FeatureKind::kDense ? info.width : 0), temporal_(info.temporal) {
  if (number == kTypeFeature || number == kWeightFeature) {
    const SectionKind kind = number == kTypeFeature ? SectionKind::kTypes : SectionKind::kWeights;
    values_ = RawColumn(file, ScopedSection(kind, scope), ValueBytes(info));
    missing_ = MissingRow(info);
    constexpr float kDefaultWeight = 1;
    if (number == kWeightFeature) std::memcpy(missing_.data(), &kDefaultWeight, sizeof(float));
    return;
  }
  const auto section = [&](SectionKind kind) { return FeatureSection(kind, scope, number); };
  versions_ = IndexColumn(file, section(SectionKind::kFeatureVersions));
  created_ = Column<Time>(file, section(SectionKind::kFeatureCreated));
  removed_ = Column<Time>(file, section(SectionKind::kFeatureRemoved));
  offsets_ = IndexColumn(file, section(SectionKind::kFeatureOffsets));
  indices_ = RawColumn(file, section(SectionKind::kFeatureIndices), IndexBytes(info));
  values_ = RawColumn(file, section(SectionKind::kFeatureValues), ValueBytes(info));
  if (!values_.present() || indices_.present() != (info.kind == FeatureKind::kSparse)) {
    file.Damaged("a feature that the manifest names is missing");
  }
  if (!info.types.empty()) {
    const IndexColumn range(file, section(SectionKind::kFeatureItems));
    first_item_ = range[0];
    items_ = range[1] - first_item_;
  }
  if ((temporal_ || !info.types.empty()) && dense_width_ != 0) missing_ = MissingRow(info);
}

std::optional<uint64_t> FeatureColumn::Version(uint64_t item, std::optional<Time> time) const {
  const uint64_t first = versions_[item];
  uint64_t end = versions_[item + 1];
  if (time) end = PartitionPoint(first, end, [&](uint64_t i) { return created_[i] <= *time; });
  while (end-- > first) {
    if (!time || IsVisible(created_[end], removed_[end], *time)) return end;
  }
  return std::nullopt;
}

ValueView FeatureColumn::Read(uint64_t item, std::optional<Time> time) const {
  if (!Stores(item)) return Missing();
  item -= first_item_;
  const std::optional<uint64_t> record = temporal_ ? Version(item, time) : item;
  if (!record || !values_.present()) return Missing();
  return Record(*record);
}

ValueView FeatureColumn::Record(uint64_t record) const {
  if (dense_width_ != 0) {
    const uint64_t begin = record * dense_width_;
    return {values_.Slice(begin, begin + dense_width_), nullptr, dense_width_};
  }
  const uint64_t begin = offsets_[record];
  const uint64_t end = offsets_[record + 1];
  return {values_.Slice(begin, end), indices_.present() ? indices_.Slice(begin, end) : nullptr,
          static_cast<int64_t>(end - begin)};
}

}  // namespace gannet::internal
