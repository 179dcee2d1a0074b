gannet_library(columnar SOURCES plugins.cc PUBLIC gannet_base PRIVATE ${CMAKE_DL_LIBS})

if(NOT GANNET_ARROW)
  return()
endif()

# gannet_arrow_plugin(NAME SOURCES ... LIBRARIES targets...) makes lib/libgannet_NAME.so.
function(gannet_arrow_plugin name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  set(target gannet_${name})
  add_library(${target} MODULE ${ARG_SOURCES})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PRIVATE gannet_options gannet_libarrow ${ARG_LIBRARIES})
  target_link_options(${target} PRIVATE LINKER:--no-undefined)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  gannet_unity(${target})
  # A build of the programs alone can be installed too.
  install(TARGETS ${target} LIBRARY DESTINATION lib OPTIONAL)
endfunction()

gannet_arrow_plugin(arrow
  SOURCES arrow/arrow_file.cc arrow/column_conversion.cc arrow/parquet_writer.cc
  LIBRARIES gannet_libparquet)
gannet_arrow_plugin(s3 SOURCES s3/s3_store.cc LIBRARIES gannet_libarrow_s3)
