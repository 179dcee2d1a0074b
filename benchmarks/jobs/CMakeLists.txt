if(GANNET_NN)
  gannet_benchmark(gannet-bench-predict SOURCES main.cc LIBRARIES gannet_training)
endif()
