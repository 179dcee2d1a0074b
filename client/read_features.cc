#include "client/read_features.h"

#include <algorithm>
#include <span>

#include "client/missing_numbers.h"
#include "graph_engine/query/feature_writer.h"

namespace gannet::internal {

void ReadFeatures(const Graph& graph, const FeatureKey& feature, FeatureForm form,
                  float missing_value, Batch& batch) {
  const FeatureInfo& info = graph.NodeFeatureInfo(feature);
  const auto nodes = std::span(batch.nodes).first(batch.num_nodes);
  const auto times = std::span(batch.times).first(batch.times.empty() ? 0 : nodes.size());
  batch.feature_width = info.width;

  const bool stored_sparse = info.kind == FeatureKind::kSparse;
  if (form == FeatureForm::kSparse || (form == FeatureForm::kAsStored && stored_sparse)) {
    SparseRows& rows = batch.sparse_features.emplace();
    graph.ReadNodeFeatures(nodes, {{feature, &rows}}, times);
    if (info.missing) FillMissing(rows, missing_value);
    const int64_t values = rows.offsets.back();
    rows.offsets.resize(batch.nodes.size() + 1, values);
    return;
  }
  // Dense rows are the largest part of a batch, so they are read straight into the padded buffer.
  batch.features.resize(DenseElements(std::ssize(batch.nodes), info));
  std::span<float> real = std::span(batch.features).first(batch.num_nodes * info.width);
  graph.ReadNodeFeatures(nodes, {{feature, real}}, times);
  if (info.missing) FillMissing(real, missing_value);
  std::ranges::fill(std::span(batch.features).subspan(real.size()), 0.0F);
}

}  // namespace gannet::internal
