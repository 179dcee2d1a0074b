# What gannet.nn loads into PyTorch. It uses nothing of Python, so one file serves every version.
add_library(gannet_torch MODULE src/edge_index.cc src/operators.cc)
target_link_libraries(gannet_torch PRIVATE gannet_base gannet_ops gannet_options)
target_link_options(gannet_torch PRIVATE LINKER:--as-needed,--no-undefined,--exclude-libs=ALL)
set_target_properties(gannet_torch PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
gannet_unity(gannet_torch)
