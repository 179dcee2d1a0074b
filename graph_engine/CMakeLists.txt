find_package(hwy CONFIG REQUIRED)

gannet_library(graph_engine
  SOURCES
    build/edge_runs.cc
    build/edge_sort.cc
    build/edge_values.cc
    build/feature_sections.cc
    build/graph_builder.cc
    build/graph_folder.cc
    build/graph_writer.cc
    build/key_index.cc
    build/name_table.cc
    build/node_order.cc
    build/reshard.cc
    build/rows.cc
    build/scratch.cc
    build/shard_writer.cc
    build/stored_values.cc
    build/values.cc
    dtype.cc
    query/blocks.cc
    query/content.cc
    query/draws.cc
    query/edges.cc
    query/engine.cc
    query/feature_writer.cc
    query/features.cc
    query/nodes.cc
    query/numbering.cc
    query/open.cc
    query/pad.cc
    query/page_rank.cc
    query/subgraph.cc
    query/type_names.cc
    query/walks.cc
    schema.cc
    schema_json.cc
    shard/candidates.cc
    shard/edge_chooser.cc
    shard/edge_reader.cc
    shard/feature_column.cc
    shard/local_shard.cc
    shard/node_digest.cc
    shard/node_index.cc
    store/file_writer.cc
    store/format.cc
    store/manifest.cc
    store/stored_file.cc
  PUBLIC gannet_base
  PRIVATE
    absl::btree absl::flat_hash_map absl::flat_hash_set absl::function_ref Eigen3::Eigen
    hwy::hwy_contrib PkgConfig::xxhash)
