if(NOT GANNET_NN)
  return()
endif()
find_package(hwy CONFIG REQUIRED)

# The values are compiled in, because the tests also run from a package.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pyg_values.json)
file(READ pyg_values.json values)
file(CONFIGURE OUTPUT pyg_values.inc CONTENT "R\"(@values@)\"" @ONLY)

# What every implementation of the operators must pass.
add_library(nn_suite OBJECT
  fit_test.cc layers_test.cc ops_test.cc pyg_test.cc reference.cc structure_test.cc)
gannet_unity(nn_suite)
target_include_directories(nn_suite PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(nn_suite
  PUBLIC gannet_test_support gannet_training
  PRIVATE gannet_options hwy::hwy nlohmann_json::nlohmann_json)

gannet_test(nn_tests
  SOURCES device_test.cc graph_model_test.cc transfer_test.cc
  LIBRARIES absl::flat_hash_map nn_suite)
target_compile_definitions(nn_tests PRIVATE GANNET_HAS_CUDA=$<TARGET_EXISTS:gannet_cuda>)

if(TARGET gannet_cuda)
  add_dependencies(nn_tests gannet_cuda)
  add_subdirectory(cuda)
else()
  add_test(NAME CudaKernels.AreNotBuilt COMMAND ${CMAKE_COMMAND} -E echo "skipped: GANNET_CUDA is off")
  set_tests_properties(CudaKernels.AreNotBuilt PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()
