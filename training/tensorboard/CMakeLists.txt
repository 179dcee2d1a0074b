pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)

gannet_protoc(generated_sources event)
gannet_library(tensorboard
  SOURCES events.cc ${generated_sources}
  PRIVATE PkgConfig::isal protobuf::libprotobuf)
add_dependencies(gannet_tensorboard gannet_tensorboard_messages)
target_include_directories(gannet_tensorboard SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
