file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
gannet_library(encoders
  SOURCES ${sources}
  PUBLIC gannet_graph_engine
  PRIVATE absl::flat_hash_map absl::strings Eigen3::Eigen ICU::uc)
# At -O2, GCC turns a loop into vector instructions only if it knows the loop's length.
target_compile_options(gannet_encoders PRIVATE -ftree-vectorize -fno-trapping-math)
