gannet_library(doctor SOURCES doctor.cc PRIVATE gRPC::grpc++)
target_compile_definitions(gannet_doctor PRIVATE GANNET_VERSION="${PROJECT_VERSION}")

# `gannet` knows which LibTorch the trainer was built with, to explain a failure to load another.
set(torch_bytes 0)
if(GANNET_NN)
  file(SIZE ${torch_cpu_library} torch_bytes)
endif()
gannet_library(hand_over SOURCES hand_over.cc PRIVATE gannet_base gannet_doctor)
target_compile_definitions(gannet_hand_over PRIVATE GANNET_LIBTORCH_FILE="${torch_cpu_library}"
  GANNET_LIBTORCH_BYTES=${torch_bytes} GANNET_LIBTORCH_VERSION="${torch_version}")
target_link_libraries(gannet PRIVATE gannet_hand_over)

if(GANNET_NN)
  add_executable(gannet-train
    configure.cc local_servers.cc local_workers.cc main.cc predict.cc progress.cc table_writer.cc
    train.cc worker.cc)
  target_link_libraries(gannet-train PRIVATE gannet_cli gannet_doctor gannet_training gannet_options
    absl::strings)
  gannet_cold_sources(configure.cc main.cc train.cc)
  if(TARGET gannet_cuda)
    add_dependencies(gannet-train gannet_cuda)
  endif()
endif()
