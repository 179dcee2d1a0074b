gannet_library(test_requests SOURCES requests.cc PUBLIC gannet_protocol)
gannet_library(test_serving
  SOURCES support.cc
  PUBLIC gannet_protocol gannet_test_support
  PRIVATE CURL::libcurl)

gannet_test(serving_tests
  SOURCES client_test.cc failure_test.cc generations_test.cc security_test.cc server_test.cc
  LIBRARIES gannet_test_requests gannet_test_serving OpenSSL::Crypto)
if(GANNET_NN)
  gannet_test(served_training_tests
    SOURCES manual_test.cc training_test.cc
    LIBRARIES gannet_test_serving)
  target_compile_definitions(served_training_tests PRIVATE GANNET_SOURCES="${PROJECT_SOURCE_DIR}")
  add_dependencies(served_training_tests gannet-train)
endif()

# It links little, so that ./run tsan compiles little.
add_executable(concurrency_tests concurrency_test.cc)
target_link_libraries(concurrency_tests PRIVATE
  gannet_client gannet_options gannet_server GTest::gtest_main)
gtest_discover_tests(concurrency_tests DISCOVERY_TIMEOUT 120)

gannet_fuzzer(handlers SOURCES fuzz_handlers.cc LIBRARIES gannet_handlers gannet_test_requests)
target_compile_definitions(fuzz_handlers PRIVATE GANNET_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
