# What every target of ours is compiled with.
add_library(gannet_options INTERFACE)
target_include_directories(gannet_options INTERFACE ${PROJECT_SOURCE_DIR})
# Designated initialisers leave fields out on purpose. Without contraction, weighted samples round
# alike on every processor.
target_compile_options(gannet_options INTERFACE
  -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
  -ffp-contract=off -fno-semantic-interposition $<$<BOOL:${GANNET_WERROR}>:-Werror>)

# gannet_unity(TARGET) compiles the target's files as one, so that their headers are parsed once.
# Names that are local to a file must therefore differ within a target.
function(gannet_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GANNET_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  # GCC takes the included files for headers, whose classes should not hold file-local types.
  if(GANNET_UNITY)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# gannet_library(NAME SOURCES ... [PUBLIC targets...] [PRIVATE targets...]) makes gannet_NAME.
function(gannet_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(gannet_${name} STATIC ${ARG_SOURCES})
  target_include_directories(gannet_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(gannet_${name} PUBLIC cxx_std_20)
  target_link_libraries(gannet_${name} PUBLIC ${ARG_PUBLIC} PRIVATE gannet_options ${ARG_PRIVATE})
  gannet_unity(gannet_${name})
endfunction()

# gannet_cold(TARGET...) optimises less what is slow to compile and never hot. Not -O0: the linker
# keeps one copy of each template, and might pick the unoptimised one for a hot path.
function(gannet_cold)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
endfunction()

# gannet_protoc(SOURCES STEM...) generates the messages of each STEM.proto here, and lists their
# files in SOURCES. The target gannet_proto_sources makes them all, for the linter.
add_custom_target(gannet_proto_sources)
function(gannet_protoc result)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  set(sources)
  foreach(stem IN LISTS ARGN)
    set(proto ${CMAKE_CURRENT_SOURCE_DIR}/${stem}.proto)
    set(outputs ${generated}/${stem}.pb.cc ${generated}/${stem}.pb.h)
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated} ${proto}
      DEPENDS ${proto})
    list(APPEND sources ${outputs})
  endforeach()
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -w)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  add_custom_target(gannet_${folder}_messages DEPENDS ${sources})
  add_dependencies(gannet_proto_sources gannet_${folder}_messages)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Adds every folder here that has a CMakeLists.txt.
function(gannet_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
