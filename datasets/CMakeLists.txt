find_package(FastFloat CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

gannet_library(datasets
  SOURCES
    archive_reader.cc
    catalog.cc
    citation.cc
    cora_lines.cc
    cora_linqs.cc
    download.cc
    fetch.cc
    generate.cc
    import/assemble/assemble.cc
    import/assemble/features.cc
    import/assemble/labels.cc
    import/assemble/similar_names.cc
    import/assemble/splits.cc
    import/assemble/structural_features.cc
    import/formats/csv/csv_table.cc
    import/formats/csv/layout_detection.cc
    import/formats/csv/tokenizer.cc
    import/formats/deepgnn/deepgnn.cc
    import/formats/deepgnn/edge_list.cc
    import/formats/deepgnn/json_lines.cc
    import/formats/deepgnn/record.cc
    import/formats/deepgnn/tsv.cc
    import/formats/inputs.cc
    import/formats/numpy/array_tables.cc
    import/formats/numpy/npy_array.cc
    import/formats/numpy/npz_archive.cc
    import/import.cc
    import/io/decompress.cc
    import/io/input_file.cc
    import/io/text_reader.cc
    import/staging/row_buffer.cc
    import/staging/row_converter.cc
    import/staging/staged_graph.cc
    import/table/cell_parsing.cc
    import/table/role_binding.cc
    import/table/role_names.cc
    import/table/schema_inference.cc
    pickle.cc
    planetoid.cc
    sources.cc
  PUBLIC gannet_graph_engine
  PRIVATE
    absl::flat_hash_map absl::function_ref absl::strings absl::time CURL::libcurl Eigen3::Eigen
    FastFloat::fast_float LibArchive::LibArchive OpenSSL::Crypto simdjson::simdjson ZLIB::ZLIB)
