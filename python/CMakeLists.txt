find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 3 CONFIG REQUIRED HINTS ${pybind11_folder})

pybind11_add_module(gannet_python MODULE NO_EXTRAS
  src/batches.cc src/builder.cc src/graph.cc src/labels.cc src/module.cc)
target_link_libraries(gannet_python PRIVATE
  gannet_client gannet_datasets gannet_server gannet_options)
gannet_unity(gannet_python)
target_compile_definitions(gannet_python PRIVATE GANNET_VERSION="${PROJECT_VERSION}")
# The work is done in the libraries. These files are mostly templates, and slow to optimise.
target_compile_options(gannet_python PRIVATE -O1)
# Ray, PyTorch and grpcio bring their own gRPC, Protobuf and Abseil.
target_link_options(gannet_python PRIVATE LINKER:--as-needed,--exclude-libs=ALL)

# With this folder's build folder on PYTHONPATH, `import gannet` works without installing.
set(package ${CMAKE_CURRENT_BINARY_DIR}/gannet)
set_target_properties(gannet_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "")
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gannet/*.py)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
endforeach()

install(TARGETS gannet_python LIBRARY DESTINATION . COMPONENT wheel EXCLUDE_FROM_ALL)
