gannet_library(base
  SOURCES
    files.cc listening_socket.cc mapping_guard.cc memory_limit.cc parallel.cc pool.cc process.cc
    publish.cc temporary_folder.cc
  PUBLIC Threads::Threads nlohmann_json::nlohmann_json)
