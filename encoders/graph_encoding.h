#pragma once

#include <string>
#include <vector>

#include "encoders/graph_reader.h"
#include "encoders/table_encoder.h"

namespace gannet::internal {

// What an EncodedGraph is a handle to: fitted encoders, and the graph that they read.
class GraphEncoding {
 public:
  static GraphEncoding Fit(const Graph& graph, const EncoderOptions& options);
  static GraphEncoding Load(const Graph& graph, const FittedEncoders& fitted,
                            std::span<const Link> hidden, const std::filesystem::path& cache);
  FittedEncoders Save() const;

  // An edge's last inputs say its kind, if there are several.
  int64_t kind_inputs() const { return reader.plan().kinds() > 1 ? reader.plan().kinds() : 0; }

  GraphReader reader;
  TableEncoder nodes;
  TableEncoder edges;
  TableEncoder links;  // Of an edge whose label is to be predicted.
  InputShape shape;
  // To know a graph that the model would misread.
  std::vector<std::string> node_types;
  std::vector<std::string> embedded_nodes;  // Some of those with the most edges, by name.

 private:
  explicit GraphEncoding(GraphReader graph_reader) : reader(std::move(graph_reader)) {}

  void Measure(const Items& sample);
  void FinishShape();
  void RequireKnownNodes() const;
};

}  // namespace gannet::internal
