# Gloo's headers only: LibTorch has its own copy of the library, and does not ship them.
find_path(GANNET_GLOO_INCLUDE gloo/context.h REQUIRED)

add_subdirectory(tensorboard)

# Every file of these folders, so that a new task or metric needs no line here.
set(folders distributed doctor inference inputs loop metrics report run settings tasks trainer)
list(TRANSFORM folders APPEND /*.cc OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})

gannet_library(training
  SOURCES ${sources}
  PUBLIC gannet_models gannet_client gannet_encoders
  PRIVATE absl::strings Eigen3::Eigen gannet_columnar gannet_tensorboard)
target_include_directories(gannet_training SYSTEM PRIVATE ${GANNET_GLOO_INCLUDE})
target_compile_definitions(gannet_training PRIVATE USE_C10D_GLOO)

if(TARGET gannet_cuda)
  target_sources(gannet_cuda PRIVATE distributed/cuda/plugin.cc)
endif()
