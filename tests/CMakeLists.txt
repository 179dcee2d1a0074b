find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Tests take longer to optimise than to run.
add_compile_options(-O0)

gannet_library(test_support
  SOURCES support/helpers.cc support/model_graph.cc
  PUBLIC gannet_client gannet_datasets gannet_server GTest::gmock_main)
target_compile_definitions(gannet_test_support PUBLIC
  GANNET_PROGRAM="$<TARGET_FILE:gannet>" GANNET_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# gannet_test(NAME SOURCES ... [LIBRARIES targets...])
function(gannet_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE gannet_test_support gannet_options ${ARG_LIBRARIES})
  gannet_unity(${name})
  add_dependencies(${name} gannet)
  # Tests run side by side, so LibTorch's idle threads must sleep rather than spin.
  gtest_discover_tests(${name} DISCOVERY_TIMEOUT 120 PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

# gannet_fuzzer(NAME SOURCES ... LIBRARIES targets...) makes fuzz_NAME. Without GANNET_FUZZ it is
# only compiled.
add_custom_target(fuzzers)
function(gannet_fuzzer name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  if(GANNET_FUZZ)
    add_executable(fuzz_${name} ${ARG_SOURCES})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${ARG_SOURCES})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE gannet_options ${ARG_LIBRARIES})
  add_dependencies(fuzzers fuzz_${name})
endfunction()

gannet_add_subfolders()
