# Gloo's headers only: LibTorch has its own copy of the library, and does not ship them.
find_path(GANNET_GLOO_INCLUDE gloo/context.h REQUIRED)

gannet_library(training
  SOURCES
    # The public parts.
    adam.cc data_parallel.cc evaluation.cc fit.cc loader.cc run.cc to_tensors.cc weights.cc workers.cc
    # What they are made of.
    chart.cc launch.cc libraries.cc rendezvous.cc report.cc run_folder.cc run_logs.cc run_record.cc
    safetensors.cc stop_signals.cc tally.cc thread_governor.cc
    # The built-in node classifier.
    adapter.cc column_match.cc config.cc layerwise.cc other_graph.cc recipes.cc saved_run.cc scoring.cc
    trainer.cc training_data.cc
  PUBLIC gannet_models gannet_client)
target_include_directories(gannet_training SYSTEM PRIVATE ${GANNET_GLOO_INCLUDE})
set_source_files_properties(workers.cc PROPERTIES COMPILE_DEFINITIONS USE_C10D_GLOO)
gannet_cold_sources(
  chart.cc config.cc launch.cc libraries.cc recipes.cc rendezvous.cc report.cc run.cc workers.cc)

if(TARGET gannet_cuda)
  target_sources(gannet_cuda PRIVATE cuda/plugin.cc)
endif()
