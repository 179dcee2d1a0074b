find_package(FastFloat CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE import_sources CONFIGURE_DEPENDS import/*.cc)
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
    label_rules.cc
    pickle.cc
    planetoid.cc
    sources.cc
    spellings.cc
    ${import_sources}
  PUBLIC gannet_columnar gannet_graph_engine
  PRIVATE
    absl::flat_hash_map absl::function_ref absl::strings absl::time CURL::libcurl Eigen3::Eigen
    FastFloat::fast_float ICU::uc LibArchive::LibArchive OpenSSL::Crypto simdjson::simdjson
    yaml-cpp ZLIB::ZLIB)
