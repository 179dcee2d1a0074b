gannet_test(graph_tests
  SOURCES
    builder_test.cc cli_test.cc encoders_test.cc fingerprint_test.cc folder_test.cc
    gat_query_test.cc model_test.cc sampling_test.cc store_test.cc typed_query_test.cc
  LIBRARIES gannet_encoders gannet_protocol)

# In a conda environment, this kind of build is loaded in place of the system's.
add_library(plain_xxhash SHARED plain_xxhash.cc)
target_include_directories(plain_xxhash SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
set_target_properties(plain_xxhash PROPERTIES
  OUTPUT_NAME xxhash SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY plain_xxhash)
add_test(NAME Store.VerifiesWithAPlainBuildOfXxhash
  COMMAND gannet verify ${CMAKE_CURRENT_SOURCE_DIR}/../data/graph-v1/named)
set_tests_properties(Store.VerifiesWithAPlainBuildOfXxhash PROPERTIES
  ENVIRONMENT "LD_BIND_NOW=1;LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/plain_xxhash")
