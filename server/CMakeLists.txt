find_package(prometheus-cpp CONFIG REQUIRED)

# The handlers know nothing of the network, so that they can be fuzzed.
gannet_library(handlers SOURCES generations.cc handlers.cc PUBLIC gannet_protocol)

gannet_library(server
  SOURCES call_log.cc gate.cc health.cc listener.cc metrics.cc server.cc service.cc
  PUBLIC gannet_graph_engine
  PRIVATE gannet_handlers gRPC::grpc++_reflection OpenSSL::Crypto prometheus-cpp::pull)
