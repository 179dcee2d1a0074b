# The host's side, which the tests also link with emulated kernels.
add_library(gannet_cuda_host OBJECT layer_operators.cc operators.cc sparse.cc structure_builder.cc)
target_include_directories(gannet_cuda_host PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(gannet_cuda_host SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(gannet_cuda_host PRIVATE gannet_libtorch gannet_options)

gannet_nvcc(kernels attention.cu edges.cu input_attention.cu maximum.cu scores.cu structure.cu)

# Loaded by LoadCuda. It links none of our static libraries, whose state a program already has.
add_library(gannet_cuda SHARED library.cc ${kernels})
target_link_libraries(gannet_cuda PRIVATE gannet_cuda_host gannet_libtorch_cuda gannet_options)
target_link_options(gannet_cuda PRIVATE LINKER:--no-undefined INTERFACE LINKER:--no-as-needed)
list(TRANSFORM kernels APPEND .report OUTPUT_VARIABLE reports)
set_target_properties(gannet_cuda PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib GANNET_REPORTS "${reports}")
