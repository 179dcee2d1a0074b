if(GANNET_NN)
  gannet_test(training_tests
    SOURCES
      auto_test.cc chosen_nodes_test.cc column_kinds_test.cc consistency_test.cc
      edge_labels_test.cc explain_test.cc
      links_test.cc other_graph_test.cc parts_test.cc predict_test.cc run_folder_test.cc support.cc
      targets_test.cc train_test.cc tune_test.cc warm_start_test.cc workers_test.cc
    LIBRARIES gannet_training)
  gannet_test(training_library_tests
    SOURCES
      batch_fields_test.cc
      library_test.cc
      link_scores_test.cc
      metrics_test.cc
      nccl_group_test.cc
      predictor_test.cc
      support.cc
      toy_task_test.cc
    LIBRARIES gannet_training)
  foreach(target training_tests training_library_tests)
    target_compile_definitions(${target} PRIVATE GANNET_TEST_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
    add_dependencies(${target} gannet-train)
  endforeach()
endif()
