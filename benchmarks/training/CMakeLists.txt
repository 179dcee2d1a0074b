if(GANNET_NN)
  gannet_benchmark(gannet-bench SOURCES default_models.cc main.cc steps.cc
                   LIBRARIES gannet_datasets gannet_training)
  gannet_unity(gannet-bench)
endif()
