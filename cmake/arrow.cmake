# If GANNET_ARROW is set, makes gannet_libarrow, gannet_libparquet and gannet_libarrow_s3. A wheel
# has no CMake files, and names its libraries only with their version.
set(GANNET_ARROW "" CACHE PATH "The pyarrow folder of PyPI's pyarrow 27, for Parquet, Arrow and S3")

if(NOT GANNET_ARROW)
  return()
endif()
foreach(library libarrow libparquet libarrow_s3)
  file(GLOB found ${GANNET_ARROW}/${library}.so.*)
  if(NOT found)
    message(FATAL_ERROR "GANNET_ARROW has no ${library}.so.*: ${GANNET_ARROW}")
  endif()
  list(GET found 0 file)
  add_library(gannet_${library} INTERFACE)
  target_link_libraries(gannet_${library} INTERFACE ${file})
  target_include_directories(gannet_${library} SYSTEM INTERFACE ${GANNET_ARROW}/include)
endforeach()
