#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gannet/array.h"
#include "gannet/error.h"
#include "gannet/features.h"
#include "gannet/graph_info.h"
#include "gannet/sampling.h"
#include "gannet/types.h"

namespace gannet {

namespace internal {
class Engine;
}  // namespace internal

// Receives lines of progress meant for a person.
using Log = std::function<void(const std::string&)>;

struct OpenOptions {
  int threads = 0;  // That one large query may use. 0: one for each core.
};

struct ConnectOptions {
  // How long to wait for a server, at the start and in each call, retries included.
  std::chrono::milliseconds timeout{20'000};
  Log log;  // Told of waits and failovers, one line at a time, from any thread.
  // Memory for the node feature rows that are read most. It is taken as it fills. 0: no cache.
  int64_t cache_bytes = int64_t{256} << 20;

  bool tls = false;                // Any of the three PEM files below turns it on too.
  std::filesystem::path tls_ca;    // Who may vouch for a server. Empty: the system's authorities.
  std::filesystem::path tls_cert;  // With `tls_key`, for a server that asks for mutual TLS.
  std::filesystem::path tls_key;
  std::filesystem::path token_file;  // Holds the server's bearer token.
  bool insecure = false;             // Allows the token to leave this machine without TLS.
};

// How the cache of a connected graph has done since Connect.
struct CacheStats {
  int64_t hits = 0;    // Rows read from the cache.
  int64_t misses = 0;  // Rows looked for there and then fetched.
  int64_t bytes = 0;   // In use now.

  double hit_rate() const {
    return hits == 0 ? 0 : static_cast<double>(hits) / static_cast<double>(hits + misses);
  }
};

// As a split's name: every node of the graph.
inline constexpr std::string_view kAllNodes = "all";

// A read-only graph, in local files or behind servers. Every query gives the same answer either
// way, and on any number of shards, except where its options say otherwise.
//
// Copies are cheap and share the files or connections. All methods may be called from many threads
// at once. Results follow the request row by row, repeats included. Failures throw Error: an
// unknown node is kNotFound, a lost shard kUnavailable and a damaged file kDataLoss.
class Graph {
 public:
  // Maps the files of a stored graph. Nothing is read until a query needs it.
  static Graph Open(const std::filesystem::path& folder, const OpenOptions& options = {});

  // Connects to servers ("host:port", in any order) that together hold every shard of one graph.
  // Servers that hold the same shard share its load and stand in for each other. gRPC does not
  // survive fork(): once a process has connected, its forked children get kFailedPrecondition.
  static Graph Connect(const std::vector<std::string>& addresses,
                       const ConnectOptions& options = {});

  const GraphInfo& info() const;
  const FeatureInfo& NodeFeatureInfo(const FeatureKey& feature) const;
  const FeatureInfo& EdgeFeatureInfo(const FeatureKey& feature) const;
  CacheStats cache_stats() const;  // All zeros for a graph in local files.

  // The number of the type with this name. Failing that, "SOURCE:RELATION:TARGET" names an edge
  // type whose ends are known, and digits are a type's number. Anything else is kNotFound.
  TypeId NodeType(std::string_view name) const;
  TypeId EdgeType(std::string_view name) const;

  // Names the content: nodes, edges, features and splits. It is equal for any sharding. If the
  // manifest does not hold it, the first call has the shards read all of themselves.
  const std::string& Fingerprint() const;

  // The nodes of a split in ascending order: all of them, or those at the given positions.
  Array<NodeId> Nodes(std::string_view split = kAllNodes) const;
  Array<NodeId> NodesAt(std::string_view split, std::span<const int64_t> positions) const;

  // Between ids and names. On a graph without names, a node's name is its id in decimal.
  // Where all nodes are of one named type, Ids also takes "TYPE:NAME".
  std::vector<std::string> Names(std::span<const NodeId> nodes) const;
  Array<NodeId> Ids(std::span<const std::string> names) const;

  Array<TypeId> NodeTypes(std::span<const NodeId> nodes) const;
  Array<float> NodeWeights(std::span<const NodeId> nodes) const;
  Array<int64_t> Degrees(std::span<const NodeId> nodes, const EdgeFilter& filter = {}) const;

  // The targets of each node's edges, sorted by type, target and creation time.
  NeighborRows Neighbors(std::span<const NodeId> nodes, const EdgeFilter& filter = {},
                         const EdgeColumns& columns = {}) const;

  // A row depends on its node and the options alone, so a repeated node repeats its row.
  NeighborRows SampleNeighbors(std::span<const NodeId> nodes, const SampleOptions& options) const;

  Array<NodeId> SampleNodes(const DrawOptions& options) const;
  DrawnEdges SampleEdges(const DrawOptions& options) const;

  // A walk depends on its place in `starts`, so repeat a node to get several walks from it.
  Walks RandomWalks(std::span<const NodeId> starts, const WalkOptions& options) const;

  // Reads several features at once, straight into the caller's memory:
  //
  //   std::vector<float> x(nodes.size() * width);
  //   std::vector<std::string> titles;
  //   graph.ReadNodeFeatures(nodes, {{"features", x}, {"title", &titles}});
  //
  // `times` is empty or has a time for each row. Of a temporal feature's values that are visible
  // then, the one created last is read; without times, the last of all.
  void ReadNodeFeatures(std::span<const NodeId> nodes, const std::vector<FeatureRead>& reads,
                        std::span<const Time> times = {}) const;
  void ReadEdgeFeatures(std::span<const EdgeId> edges, const std::vector<FeatureRead>& reads,
                        std::span<const Time> times = {}) const;

  // One node feature as dense rows.
  template <class T = float>
  Array<T> NodeFeatures(std::span<const NodeId> nodes, const FeatureKey& feature,
                        std::span<const Time> times = {}) const {
    Array<T> rows(DenseSize(nodes.size(), NodeFeatureInfo(feature)));
    ReadNodeFeatures(nodes, {{feature, rows}}, times);
    return rows;
  }

 private:
  friend class internal::Engine;
  explicit Graph(std::shared_ptr<const internal::Engine> engine);
  static size_t DenseSize(size_t rows, const FeatureInfo& feature);

  std::shared_ptr<const internal::Engine> engine_;
};

// Reads every byte of a stored graph, and throws kDataLoss at the first that is wrong.
void VerifyGraph(const std::filesystem::path& folder);

}  // namespace gannet
