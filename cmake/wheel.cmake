# For pip's builds. A wheel holds the programs in bin and their plug-ins in lib, as an installation
# does. They find the libraries of torch and pyarrow through python/gannet/_programs.py.

# gannet_find_python_package(VARIABLE NAME) sets the variable to that package's folder, unless it is
# set already.
function(gannet_find_python_package variable name)
  if(${variable})
    return()
  endif()
  execute_process(COMMAND ${Python_EXECUTABLE} -c
    "import importlib.util as u; print(u.find_spec('${name}').submodule_search_locations[0], end='')"
    OUTPUT_VARIABLE folder COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} ${folder} CACHE PATH "" FORCE)
endfunction()

gannet_find_python_package(GANNET_ARROW pyarrow)
if(GANNET_NN)
  gannet_find_python_package(GANNET_LIBTORCH torch)
endif()
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH OFF)

# gannet_pack_wheel(TARGET...) makes the target gannet_wheel and the component wheel, of those that
# exist.
function(gannet_pack_wheel)
  add_custom_target(gannet_wheel)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      add_dependencies(gannet_wheel ${target})
      install(TARGETS ${target} EXCLUDE_FROM_ALL
        RUNTIME DESTINATION bin COMPONENT wheel LIBRARY DESTINATION lib COMPONENT wheel)
    endif()
  endforeach()
endfunction()
