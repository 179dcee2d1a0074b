gannet_library(client
  SOURCES
    channel.cc
    connect.cc
    gat_query.cc
    layout.cc
    padding.cc
    read_features.cc
    remote_hops.cc
    remote_shard.cc
    replicas.cc
    row_cache.cc
  PUBLIC gannet_graph_engine
  PRIVATE absl::flat_hash_map gannet_protocol)
