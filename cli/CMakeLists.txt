# What both programs share.
gannet_library(cli
  SOURCES common/command_line.cc common/doctor.cc common/graph_argument.cc common/status_line.cc
  PUBLIC gannet_client gannet_datasets CLI11::CLI11
  PRIVATE gRPC::grpc++)
target_compile_definitions(gannet_cli PRIVATE GANNET_VERSION="${PROJECT_VERSION}")

file(GLOB gannet_sources CONFIGURE_DEPENDS gannet/*.cc)
add_executable(gannet ${gannet_sources} launch/hand_over.cc)
target_link_libraries(gannet PRIVATE gannet_encoders gannet_cli gannet_server gannet_options)
gannet_unity(gannet)
gannet_cold(gannet_cli gannet)

# `gannet` knows which LibTorch the trainer was built with, to explain a failure to load another.
set(torch_bytes 0)
if(GANNET_NN)
  file(SIZE ${torch_cpu_library} torch_bytes)
endif()
target_compile_definitions(gannet PRIVATE GANNET_LIBTORCH_FILE="${torch_cpu_library}"
  GANNET_LIBTORCH_BYTES=${torch_bytes} GANNET_LIBTORCH_VERSION="${torch_version}")

if(GANNET_NN)
  file(GLOB trainer_sources CONFIGURE_DEPENDS trainer/*.cc)
  add_executable(gannet-train ${trainer_sources} launch/local_servers.cc launch/local_workers.cc)
  target_link_libraries(gannet-train PRIVATE gannet_cli gannet_training gannet_options)
  gannet_unity(gannet-train)
  gannet_cold(gannet-train)
  if(TARGET gannet_cuda)
    add_dependencies(gannet-train gannet_cuda)
  endif()
endif()
