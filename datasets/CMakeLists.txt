find_package(FastFloat CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

gannet_library(datasets
  SOURCES
    archive_reader.cc
    catalog.cc
    citation.cc
    class_order.cc
    cora_lines.cc
    cora_linqs.cc
    download.cc
    fetch.cc
    generate.cc
    import/assemble/assemble.cc
    import/assemble/description.cc
    import/assemble/features.cc
    import/assemble/labels.cc
    import/assemble/normalization.cc
    import/assemble/similar_names.cc
    import/assemble/splits.cc
    import/assemble/structural_features.cc
    import/formats/csv/csv_decoder.cc
    import/formats/csv/csv_table.cc
    import/formats/csv/layout_detection.cc
    import/formats/csv/separator_detection.cc
    import/formats/csv/tokenizer.cc
    import/formats/deepgnn/deepgnn.cc
    import/formats/deepgnn/edge_list.cc
    import/formats/deepgnn/json_lines.cc
    import/formats/deepgnn/record.cc
    import/formats/deepgnn/tsv.cc
    import/formats/file_list.cc
    import/formats/inputs.cc
    import/formats/linqs_files.cc
    import/formats/numpy/adjacency_table.cc
    import/formats/numpy/array_columns.cc
    import/formats/numpy/array_tables.cc
    import/formats/numpy/npy_array.cc
    import/formats/numpy/npz_archive.cc
    import/formats/numpy/npz_graph.cc
    import/formats/ogb_files.cc
    import/formats/planetoid_files.cc
    import/formats/table_folder.cc
    import/formats/table_formats.cc
    import/import.cc
    import/io/chunk_stream.cc
    import/io/decompress.cc
    import/io/input_file.cc
    import/io/text_reader.cc
    import/staging/conversion_plan.cc
    import/staging/parallel_reader.cc
    import/staging/row_buffer.cc
    import/staging/row_converter.cc
    import/staging/staged_graph.cc
    import/staging/staged_table.cc
    import/staging/table_loader.cc
    import/staging/type_numbering.cc
    import/staging/value_stats.cc
    import/table/cell_parsing.cc
    import/table/columnar_table.cc
    import/table/number_column.cc
    import/table/role_binding.cc
    import/table/role_names.cc
    import/table/schema.cc
    import/table/schema_inference.cc
    import/table/text_column.cc
    pickle.cc
    planetoid.cc
    sources.cc
  PUBLIC gannet_graph_engine
  PRIVATE
    absl::flat_hash_map absl::function_ref absl::strings absl::time CURL::libcurl Eigen3::Eigen
    FastFloat::fast_float ICU::uc LibArchive::LibArchive OpenSSL::Crypto simdjson::simdjson
    ZLIB::ZLIB)
