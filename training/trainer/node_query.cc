#include "training/trainer/node_query.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <memory>

#include "base/fail.h"
#include "base/quoted.h"
#include "client/read_features.h"
#include "ops/cuda_library.h"
#include "training/distributed/cuda/plugin.h"
#include "training/distributed/launch_variables.h"
#include "training/inputs/device_features.h"
#include "training/inputs/device_sparse_features.h"

namespace gannet::internal {
namespace {

// A query in two steps, of which the second may be taken for only some of the nodes.
struct QueryHalves {
  std::function<Batch(std::span<const NodeId>, const RandomKey&)> sample;
  std::function<void(Batch&)> add_features;
  int64_t width = 0;
  bool sparse = false;
  bool timed = false;
};

QueryHalves HalvesFor(const Graph& graph, const TrainConfig& config) {
  if (config.inputs) {
    const EncodedGraph& inputs = *config.inputs;
    const InputShape& shape = inputs.shape();
    return {
        [inputs, fanouts = config.fanouts](std::span<const NodeId> seeds, const RandomKey& key) {
          return inputs.SampleEdges(seeds, fanouts, key);
        },
        [inputs](Batch& batch) { inputs.EncodeNodes(batch); }, shape.node_width, shape.sparse(),
        shape.timed};
  }
  GATQueryOptions options = QueryOptions(config);
  options.features.reset();
  const FeatureInfo& features = graph.NodeFeatureInfo(config.features.name);
  return {[query = GATQuery(graph, options)](std::span<const NodeId> seeds, const RandomKey& key) {
            return query(seeds, key);
          },
          [graph, options, name = features.name](Batch& batch) {
            ReadFeatures(graph, name, options.feature_form, options.missing_value, batch);
          },
          features.width, features.kind == FeatureKind::kSparse};
}

double BytesForFeatures(const Workers& workers) {
  constexpr const char* kVariable = "GANNET_DEVICE_FEATURES_MB";
  if (const std::string given = Variable(kVariable); !given.empty()) {
    double megabytes = 0;
    Require(absl::SimpleAtod(given, &megabytes) && megabytes >= 0, kVariable,
            " must be a number of megabytes, got ", Quoted(given));
    return megabytes * 1e6;
  }
  if (workers.device().is_cpu()) return 0;
  // Half is left for the steps. Workers that Gloo joins may all be on this GPU.
  const int sharers = workers.backend() == Backend::kGloo ? workers.size() : 1;
  const int64_t free =
      CudaFunction<decltype(gannet_free_bytes)>("gannet_free_bytes")(workers.device().index());
  return static_cast<double>(free) / (2 * sharers);
}

// The features of the nodes at these places.
Batch FeaturesAt(const QueryHalves& halves, const Batch& batch, std::span<const int64_t> places) {
  Batch some;
  some.num_nodes = std::ssize(places);
  for (const int64_t place : places) {
    some.nodes.push_back(batch.nodes[place]);
    if (!batch.degrees.empty()) some.degrees.push_back(batch.degrees[place]);
  }
  halves.add_features(some);
  return some;
}

// A sampled batch's features, from the rows that the device keeps. Empty if it has room for none.
using KeptFeatures = std::function<NodeInput(const Batch&)>;

KeptFeatures KeepDense(const QueryHalves& halves, at::Device device, double bytes, int64_t nodes) {
  const double row_bytes = sizeof(float) * static_cast<double>(std::max<int64_t>(halves.width, 1));
  const auto most = static_cast<double>(std::min<int64_t>(nodes, INT32_MAX));
  const auto rows = static_cast<int64_t>(std::min(bytes / row_bytes, most));
  if (rows == 0) return {};
  const auto kept = std::make_shared<DeviceFeatures>(device, rows, halves.width);
  return [halves, kept](const Batch& batch) {
    return kept->Gather(batch.nodes, [&](std::span<const int64_t> places) {
      return FeaturesAt(halves, batch, places).features;
    });
  };
}

KeptFeatures KeepSparse(const QueryHalves& halves, at::Device device, double bytes) {
  constexpr double kMostEntries = 1e15;
  const auto entries =
      static_cast<int64_t>(std::min(bytes / DeviceSparseFeatures::kBytesOfAnEntry, kMostEntries));
  if (entries == 0) return {};
  const auto kept = std::make_shared<DeviceSparseFeatures>(device, entries, halves.width);
  return [halves, kept](const Batch& batch) {
    return kept->Gather(batch.nodes, [&](std::span<const int64_t> places) {
      return FeaturesAt(halves, batch, places).sparse_features.value_or(SparseRows());
    });
  };
}

}  // namespace

NodeQuery PlainQuery(const Graph& graph, const TrainConfig& config, at::Device device) {
  return [halves = HalvesFor(graph, config), device](std::span<const NodeId> seeds,
                                                     const RandomKey& key) {
    Batch batch = halves.sample(seeds, key);
    halves.add_features(batch);
    return ToTensors(std::move(batch), device);
  };
}

NodeQuery QueryWithKeptFeatures(const Graph& graph, const TrainConfig& config,
                                const Workers& workers) {
  const at::Device device = workers.device();
  const QueryHalves halves = HalvesFor(graph, config);
  const double bytes = halves.timed ? 0 : BytesForFeatures(workers);
  const KeptFeatures kept = halves.sparse ? KeepSparse(halves, device, bytes)
                                          : KeepDense(halves, device, bytes, graph.info().nodes);
  if (!kept) return PlainQuery(graph, config, device);
  return [halves, kept, device](std::span<const NodeId> seeds, const RandomKey& key) {
    Batch batch = halves.sample(seeds, key);
    NodeInput features = kept(batch);
    TensorBatch tensors = ToTensors(std::move(batch), device);
    tensors.features = std::move(features);
    return tensors;
  };
}

}  // namespace gannet::internal
