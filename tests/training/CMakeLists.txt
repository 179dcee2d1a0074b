if(GANNET_NN)
  gannet_test(training_tests
    SOURCES
      other_graph_test.cc parts_test.cc predict_test.cc run_folder_test.cc support.cc train_test.cc
      workers_test.cc
    LIBRARIES gannet_training)
  target_compile_definitions(training_tests PRIVATE GANNET_TEST_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
  add_dependencies(training_tests gannet-train)

  gannet_test(training_library_tests SOURCES library_test.cc LIBRARIES gannet_training)
endif()
