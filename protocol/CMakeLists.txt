# Only messages are generated. Calls carry raw bytes, so that feature rows need not be copied into
# a message and out again.
gannet_protoc(sources gannet/v1/graph grpc/health/v1/health)

add_library(gannet_proto STATIC ${sources})
add_dependencies(gannet_proto gannet_protocol_messages)
target_include_directories(gannet_proto SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(gannet_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf)

gannet_library(protocol
  SOURCES address.cc codec.cc credentials.cc feature_codec.cc wire.cc
  PUBLIC gannet_graph_engine gannet_proto
  PRIVATE absl::synchronization OpenSSL::Crypto)
