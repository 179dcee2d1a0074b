# Gloo's headers only: LibTorch has its own copy of the library, and does not ship them.
find_path(GANNET_GLOO_INCLUDE gloo/context.h REQUIRED)

add_subdirectory(tensorboard)

# Every file of these folders, so that a new task or metric needs no line here.
set(folders
  distributed doctor edges explain inference inputs loop metrics report run settings tasks trainer
  tuning)
list(TRANSFORM folders APPEND /*.cc OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})

gannet_library(training
  SOURCES ${sources}
  PUBLIC gannet_models gannet_client gannet_encoders
  PRIVATE
    absl::flat_hash_map absl::function_ref absl::strings Eigen3::Eigen gannet_columnar
    gannet_datasets gannet_openmp gannet_tensorboard)
# In two units, which compile side by side.
set(of_edges ${sources})
list(FILTER of_edges INCLUDE REGEX "edge|link|explain")
set_target_properties(gannet_training PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP nodes)
set_source_files_properties(${of_edges} PROPERTIES UNITY_GROUP edges)
target_include_directories(gannet_training SYSTEM PRIVATE ${GANNET_GLOO_INCLUDE})
target_compile_definitions(gannet_training PRIVATE USE_C10D_GLOO)

if(TARGET gannet_cuda)
  target_sources(gannet_cuda PRIVATE distributed/cuda/plugin.cc)
endif()
