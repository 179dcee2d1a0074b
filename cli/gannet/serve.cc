#include "cli/gannet/serve.h"

#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <iomanip>
#include <iostream>
#include <thread>

#include "base/fail.h"
#include "cli/common/command_line.h"
#include "cli/common/programs.h"
#include "gannet/graph_builder.h"
#include "gannet/server.h"

namespace gannet::cli {
namespace {

struct ServeFlags {
  GraphArgument graph;
  ServerOptions server{.listen = "127.0.0.1:50051"};
  bool quiet = false;
};

void LogWithTime(const std::string& line) {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  LogLine(internal::Text(std::put_time(gmtime_r(&now, &utc), "%FT%TZ "), line));
}

// Each client takes a descriptor, and the usual soft limit is 1,024.
void AllowManyClients() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

// Until SIGINT or SIGTERM.
void Serve(ServeFlags flags) {
  // The signal may reach any thread, so this one looks at a flag.
  static std::atomic<bool> stop = false;
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { stop = true; });
  std::signal(SIGPIPE, SIG_IGN);  // Whoever read the log may go away.
  AllowManyClients();
  if (!flags.quiet) flags.server.log = LogWithTime;
  const Server server(flags.graph.Folder(), flags.server);
  std::cout << kListening << server.address() << '\n';
  if (!flags.server.metrics.empty()) std::cout << "metrics on " << server.metrics_address() << '\n';
  std::cout << std::flush;
  while (!stop) std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

}  // namespace

void AddServe(CLI::App& app) {
  const auto flags = std::make_shared<ServeFlags>();
  CLI::App& serve = *app.add_subcommand("serve", "Serve a graph's shards over gRPC");
  serve.add_option("DIR", flags->graph.text, "A stored graph or a dataset")->required();
  serve.add_option("--shard", flags->server.shards, "A shard to serve; may repeat (default: all)")
      ->transform(Integer(0, kMaxShards - 1))
      ->delimiter(',')
      ->allow_extra_args(false);
  serve.add_option("--listen", flags->server.listen, "HOST:PORT; port 0 picks one")
      ->capture_default_str();
  ServerOptions& options = flags->server;
  serve.add_option("--metrics", options.metrics, "HOST:PORT for Prometheus, at /metrics");
  AddFile(serve, "--tls-cert", options.tls_cert, "Use TLS with this certificate");
  AddFile(serve, "--tls-key", options.tls_key, "Its private key");
  AddFile(serve, "--tls-client-ca", options.tls_client_ca, "Admit only clients signed by these");
  AddFile(serve, "--token-file", options.token_file, "Holds the token that clients must bear");
  serve.add_flag("--insecure", options.insecure, "Allow unencrypted traffic beyond loopback");
  serve.add_option("--threads", options.threads, "Queries worked on at once (default: cores)")
      ->transform(Integer(1, INT32_MAX));
  serve.add_option("--max-calls", options.max_calls, "Calls admitted at once")
      ->transform(Integer(1, INT32_MAX))
      ->capture_default_str();
  serve.add_flag("--log-calls", options.log_calls, "Log every call")
      ->excludes(serve.add_flag("--quiet", flags->quiet, "Log nothing"));
  serve.callback([flags] { Serve(*flags); });
}

}  // namespace gannet::cli
