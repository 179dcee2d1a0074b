# What users link and install: gannet::graph, gannet::layers, gannet::nn, the programs and the public
# headers. The libraries are shared, so that a user's project needs none of gRPC's headers or CMake
# files.
include(CMakePackageConfigHelpers)
set(package_folder lib/cmake/Gannet)

# gannet_public_library(NAME OF folders... [PUBLIC targets...]) makes gannet::NAME.
function(gannet_public_library name)
  cmake_parse_arguments(ARG "" "" "OF;PUBLIC" ${ARGN})
  set(target gannet_${name})
  list(TRANSFORM ARG_OF PREPEND gannet_)
  list(TRANSFORM ARG_OF REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${target} SHARED ${objects})
  add_library(gannet::${name} ALIAS ${target})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_compile_features(${target} INTERFACE cxx_std_20)
  # The static libraries are named for what they link in turn.
  target_link_libraries(${target} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_OF})
  target_link_options(${target} PRIVATE
    LINKER:--as-needed,--no-undefined,-Bsymbolic-functions
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  install(TARGETS ${target} EXPORT ${name} LIBRARY DESTINATION lib)
  install(EXPORT ${name} NAMESPACE gannet:: DESTINATION ${package_folder})
endfunction()

# A process has one pool of buffers and threads, which the graph and the layers share.
gannet_public_library(core OF base)
gannet_public_library(graph
  OF graph_engine columnar datasets encoders proto protocol handlers server client PUBLIC gannet_core)
install(TARGETS gannet RUNTIME DESTINATION bin)
if(GANNET_NN)
  gannet_public_library(layers OF cpu_kernels ops models PUBLIC gannet_core gannet_libtorch)
  gannet_public_library(nn OF tensorboard training PUBLIC gannet_graph gannet_layers)
  install(TARGETS gannet-train RUNTIME DESTINATION bin)
endif()
if(TARGET gannet_cuda)
  add_dependencies(gannet_layers gannet_cuda)
  install(TARGETS gannet_cuda LIBRARY DESTINATION lib)
endif()

install(DIRECTORY include/gannet DESTINATION include)
install(FILES LICENSE protocol/gannet/v1/graph.proto DESTINATION share/gannet)
configure_package_config_file(cmake/GannetConfig.cmake.in GannetConfig.cmake
  INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(GannetConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/find_libtorch.cmake
  ${PROJECT_BINARY_DIR}/GannetConfig.cmake ${PROJECT_BINARY_DIR}/GannetConfigVersion.cmake
  DESTINATION ${package_folder})
