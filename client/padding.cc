#include "client/padding.h"

#include "base/bucket.h"
#include "base/fail.h"
#include "client/batch_fields.h"

namespace gannet::internal {

int64_t Padding::Size(int64_t count, int64_t Capacity::* limit, const char* what) const {
  const bool fixed = capacity_ && (limit != &Capacity::feature_values || *capacity_.*limit > 0);
  if (!fixed) return pad_ ? static_cast<int64_t>(BucketSize(count)) : count;
  if (count > *capacity_.*limit) {
    Fail(ErrorCode::kResourceExhausted, "the batch has ", count, " ", what, " and the capacity is ",
         *capacity_.*limit, "; raise it, or use fewer seeds or smaller fanouts");
  }
  return *capacity_.*limit;
}

void Padding::PadBlock(int64_t rows, int64_t feature_width, Block& block) const {
  const int64_t real_edges = block.num_edges();
  const int64_t edges = Size(real_edges, &Capacity::edges, "edges in a block");
  block.offsets.resize(rows + 1, real_edges);
  block.columns.resize(edges, 0);
  for (Array<float>& values : block.features) values.resize(edges * feature_width, 0);
  ForEachEdgeField(
      [&](const auto& field, auto& values) {
        if (field.IsIn(block)) values.resize(edges, field.pad);
      },
      block);
}

void Padding::Apply(Batch& batch) const {
  const int64_t seeds = Seeds(batch.num_seeds);
  const int64_t nodes = Nodes(batch.num_nodes);
  ForEachField(
      [&](const auto& field, auto& values) {
        const int64_t entries = field.axis == BatchAxis::kSeed ? seeds : nodes;
        if (field.IsIn(batch, values)) values.resize(entries * field.WidthIn(batch), field.pad);
      },
      batch);

  for (Block& block : batch.blocks) {
    const bool seed_rows = batch.shape == BatchShape::kBlocks && &block == &batch.blocks.back();
    const int64_t rows = seed_rows ? Seeds(block.num_rows) : Nodes(block.num_rows);
    PadBlock(rows, batch.edge_feature_width, block);
  }
}

void Padding::Apply(SparseRows& features) const {
  const int64_t size = Size(features.offsets.back(), &Capacity::feature_values, "feature values");
  features.indices.resize(size, 0);
  features.bytes.resize(size * sizeof(float), std::byte{0});
}

}  // namespace gannet::internal
