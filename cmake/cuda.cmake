# Where CUDA is wanted and at hand, makes gannet_libtorch_cuda, and ops/cuda then makes gannet_cuda.
set(GANNET_CUDA AUTO CACHE STRING "ON, OFF, or AUTO: if nvcc 13 and libtorch_cuda are both found")
set(GANNET_CUDA_ARCHITECTURES "75;80;90" CACHE STRING "To compile for. The last is also kept as PTX")

if(NOT GANNET_CUDA)
  return()
endif()
if(EXISTS ${torch_lib_folder}/libtorch_cuda.so)
  find_package(CUDAToolkit 13 QUIET)
endif()
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  if(NOT GANNET_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "GANNET_CUDA needs nvcc 13, and libtorch_cuda.so in ${torch_lib_folder}")
  endif()
  return()
endif()

# A process must have one of each of NVIDIA's libraries, so those beside the wheel come first.
cmake_path(SET wheels NORMALIZE ${torch_lib_folder}/../../nvidia)
add_library(gannet_libtorch_cuda INTERFACE)
target_link_libraries(gannet_libtorch_cuda INTERFACE
  gannet_libtorch ${torch_lib_folder}/libtorch_cuda.so ${torch_lib_folder}/libc10_cuda.so)
foreach(file libcudart.so.13 libcusparse.so.12 libnccl.so.2)
  find_library(${file}_path ${file} NO_CACHE REQUIRED
    HINTS ${wheels}/cu13/lib ${wheels}/nccl/lib ${torch_lib_folder} ${CUDAToolkit_LIBRARY_DIR})
  target_link_libraries(gannet_libtorch_cuda INTERFACE ${${file}_path})
endforeach()
find_path(nccl_include nccl.h NO_CACHE REQUIRED
  HINTS ${wheels}/nccl/include ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(gannet_libtorch_cuda SYSTEM INTERFACE
  ${nccl_include} ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(gannet_libtorch_cuda INTERFACE USE_C10D_NCCL)

# gannet_nvcc(OBJECTS FILE...) compiles kernels, and leaves beside each object, as OBJECT.report,
# what the assembler says of their registers. CMake's own CUDA language lacks C++20 until 3.25.2.
function(gannet_nvcc objects)
  set(flags -std=c++20 -O3 -lineinfo --expt-relaxed-constexpr --resource-usage
    -ccbin ${CMAKE_CXX_COMPILER} -Xcompiler=-fPIC
    -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include)
  foreach(architecture IN LISTS GANNET_CUDA_ARCHITECTURES)
    list(APPEND flags -gencode=arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  list(GET GANNET_CUDA_ARCHITECTURES -1 newest)
  list(APPEND flags -gencode=arch=compute_${newest},code=compute_${newest})
  if(GANNET_WERROR)
    list(APPEND flags -Werror=all-warnings)
  endif()
  foreach(file IN LISTS ARGN)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${file}.o)
    add_custom_command(OUTPUT ${object} ${object}.report
      COMMAND sh -c [["$@" 2>"$0" || { cat "$0"; false; }]] ${object}.report
        ${CUDAToolkit_NVCC_EXECUTABLE} ${flags} -MD -MF ${object}.d
        -c ${CMAKE_CURRENT_SOURCE_DIR}/${file} -o ${object}
      DEPENDS ${file}
      DEPFILE ${object}.d
      COMMENT "Building CUDA object ${file}.o"
      VERBATIM)
    list(APPEND ${objects} ${object})
  endforeach()
  set(${objects} ${${objects}} PARENT_SCOPE)
endfunction()
