#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>

#include "graph_engine/shard/edge_table.h"
#include "graph_engine/shard/feature_column.h"
#include "graph_engine/shard/node_index.h"
#include "graph_engine/shard/shard.h"
#include "graph_engine/store/manifest.h"
#include "graph_engine/store/stored_file.h"

namespace gannet::internal {

// A shard in a mapped file.
class LocalShard final : public Shard {
 public:
  LocalShard(const std::filesystem::path& folder, std::shared_ptr<const Manifest> manifest,
             int shard);

  const Manifest& manifest() const { return *manifest_; }
  const StoredFile& file() const { return file_; }
  const NodeIndex& nodes() const { return nodes_; }
  const EdgeTable& edges() const { return edges_; }
  const FeatureColumn& Feature(Scope scope, int number) const;

  EdgeReply Edges(const EdgeRequest& request) const override;
  FeatureReply Features(const FeatureRequest& request) const override;
  ListReply List(const ListRequest& request) const override;
  PickReply Pick(const PickRequest& request) const override;
  LookupReply Lookup(const LookupRequest& request) const override;
  void CheckUnchanged() const override { file_.CheckUnchanged(); }

 private:
  Array<uint64_t> Items(const FeatureRequest& request) const;
  Array<uint64_t> PickItems(const PickRequest& request) const;

  std::shared_ptr<const Manifest> manifest_;
  int shard_;
  StoredFile file_;
  NodeIndex nodes_;
  EdgeTable edges_;
  std::map<std::pair<Scope, int>, FeatureColumn> features_;
  std::map<std::pair<Scope, TypeId>, EdgeRange> draw_ranges_;
};

}  // namespace gannet::internal
