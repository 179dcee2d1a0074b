file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
gannet_test(datasets_tests SOURCES ${sources} LIBRARIES absl::function_ref LibArchive::LibArchive)

# One object serves them all, and takes its format from the program's name.
add_library(import_fuzzer OBJECT fuzz.cc)
target_link_libraries(import_fuzzer PRIVATE gannet_datasets gannet_options)
if(GANNET_FUZZ)
  foreach(format deepgnn_json deepgnn_list deepgnn_tsv numpy planetoid table)
    gannet_fuzzer(${format} LIBRARIES import_fuzzer gannet_datasets absl::strings)
  endforeach()
endif()
