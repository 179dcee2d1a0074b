#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "gannet/graph.h"

namespace gannet {

struct ServerOptions {
  std::string listen = "127.0.0.1:0";  // Port 0 picks a free one.
  std::vector<int> shards;             // Empty: all. Only these shards' files need to be there.
  std::string metrics;  // Where Prometheus reads /metrics over HTTP, like `listen`. Empty: nowhere.

  std::filesystem::path tls_cert;  // With `tls_key`, turns TLS on. All three are PEM files.
  std::filesystem::path tls_key;
  std::filesystem::path tls_client_ca;  // Admits only clients with a certificate signed by these.
  std::filesystem::path token_file;     // Answers only queries that bear the token in this file.
  bool insecure = false;                // Allows unencrypted traffic beyond loopback.

  int threads = 0;      // Queries worked on at once. 0: one for each core.
  int max_calls = 512;  // Admitted at once. More are told to come back, and clients do.

  // Told of the start, the stop, and calls that fail or take over a second; one line at a time,
  // from any thread.
  Log log;
  bool log_calls = false;  // Tell it of every call.

  // After Reload, a graph that was served before is dropped once it has had no call for so long.
  std::chrono::seconds keep_earlier{3600};
};

// Serves shards of a stored graph over gRPC, on its own threads, from construction to destruction.
// The destructor turns new calls away and lets those in flight finish for up to five seconds.
class Server {
 public:
  explicit Server(const std::filesystem::path& folder, const ServerOptions& options = {});
  Server(Server&& other) noexcept;
  Server& operator=(Server&& other) noexcept;
  ~Server();

  // "host:port", as Graph::Connect takes it.
  const std::string& address() const;
  const std::string& metrics_address() const;  // Empty without `metrics`.

  // Gives new clients the graph that is now in `folder`, by default the one that it started with.
  // Clients that are connected keep their graph, and no call is dropped. If it throws, nothing has
  // changed. It may be called from any thread.
  void Reload(const std::filesystem::path& folder = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gannet
