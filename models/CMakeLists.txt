gannet_library(models
  SOURCES embeddings.cc gnn.cc graph_model.cc layers.cc residual_gnn.cc tensor_batch.cc
  PUBLIC gannet_ops gannet_base)
