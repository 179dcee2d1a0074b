find_package(hwy 1.0 CONFIG REQUIRED)

# Kernels see no LibTorch.
gannet_library(cpu_kernels
  SOURCES
    cpu/aggregate.cc
    cpu/attention.cc
    cpu/edges.cc
    cpu/gatv2.cc
    cpu/input_attention.cc
    cpu/matmul.cc
    cpu/node_passes.cc
  PRIVATE hwy::hwy)
# Highway includes each of these files again for every instruction set.
set_target_properties(gannet_cpu_kernels PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(gannet_cpu_kernels PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)
target_compile_options(gannet_cpu_kernels PRIVATE $<$<CONFIG:Release>:-O3>)

# Without OpenMP, at::parallel_for would be silently serial.
gannet_library(ops
  SOURCES
    adjacency.cc
    attention.cc
    cpu/layer_operators.cc
    cpu/operators.cc
    cpu_device.cc
    cuda_library.cc
    dispatch.cc
    edge_operators.cc
    gatv2.cc
    host_structure.cc
    linear.cc
    merged_matrix.cc
    node_passes.cc
    operands.cc
    segments.cc
    transfer.cc
  PUBLIC gannet_libtorch
  PRIVATE gannet_base gannet_cpu_kernels gannet_openmp ${CMAKE_DL_LIBS})
set_source_files_properties(cpu_device.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(TARGET gannet_libtorch_cuda)
  add_subdirectory(cuda)
endif()
