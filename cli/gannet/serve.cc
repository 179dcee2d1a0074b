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
#include "cli/gannet/folder_flags.h"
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

void ReloadOrGoOn(const Server& server) {
  try {
    server.Reload();
  } catch (const Error& error) {
    LogWithTime(internal::Text("still serving the graph from before: ", error.what()));
  }
}

// Until SIGINT or SIGTERM. SIGHUP makes it read its folder again.
void Serve(ServeFlags flags) {
  // The signal may reach any thread, so this one looks at a flag.
  static std::atomic<bool> stop = false;
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { stop = true; });
  static std::atomic<bool> reload = false;
  std::signal(SIGHUP, [](int) { reload = true; });
  std::signal(SIGPIPE, SIG_IGN);  // Whoever read the log may go away.
  AllowManyClients();
  if (!flags.quiet) flags.server.log = LogWithTime;
  const Server server(flags.graph.Folder(), flags.server);
  std::cout << kListening << server.address() << '\n';
  if (!flags.server.metrics.empty()) std::cout << "metrics on " << server.metrics_address() << '\n';
  std::cout << std::flush;
  while (!stop) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (reload.exchange(false)) ReloadOrGoOn(server);
  }
}

}  // namespace

void AddServe(CLI::App& app) {
  const auto flags = std::make_shared<ServeFlags>();
  CLI::App& serve = *app.add_subcommand("serve", "Serve a graph's shards over gRPC");
  SetExamples(serve,
              {"gannet serve cora",
               "gannet serve cora4 --shard 0,1 --listen 127.0.0.1:50052 --metrics 127.0.0.1:9090"});
  AddFolder(serve, flags->graph);
  serve
      .add_option("--shard", flags->server.shards,
                  "The shards to serve, from 0, as in 0,1 (default: all)")
      ->transform(Integer(0, kMaxShards - 1))
      ->delimiter(',')
      ->allow_extra_args(false);
  serve
      .add_option("--listen", flags->server.listen,
                  "The address to listen on; port 0 picks a free port")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  ServerOptions& options = flags->server;
  serve
      .add_option("--metrics", options.metrics,
                  "Serve Prometheus metrics over HTTP at this address, under /metrics")
      ->type_name("HOST:PORT");
  AddFile(serve, "--tls-cert", options.tls_cert, "Use TLS with this certificate");
  AddFile(serve, "--tls-key", options.tls_key, "The private key of --tls-cert");
  AddFile(serve, "--tls-client-ca", options.tls_client_ca,
          "Admit only clients with a certificate from an authority in this file");
  AddFile(serve, "--token-file", options.token_file,
          "Answer only clients that send the token in this file");
  serve.add_flag("--insecure", options.insecure,
                 "Allow unencrypted traffic on an address other than loopback");
  serve
      .add_option("--threads", options.threads,
                  "How many queries to work on at once (default: one for each core)")
      ->transform(Integer(1, INT32_MAX));
  serve
      .add_option("--max-calls", options.max_calls,
                  "How many calls to admit at once; clients retry the others")
      ->transform(Integer(1, INT32_MAX))
      ->capture_default_str();
  serve
      .add_option_function<int64_t>(
          "--keep-seconds",
          [&options](int64_t seconds) { options.keep_earlier = std::chrono::seconds(seconds); },
          "After SIGHUP has opened a new graph, how long to keep an unused earlier one (default: "
          "3600)")
      ->transform(Integer(0, INT32_MAX));
  serve
      .add_flag("--log-calls", options.log_calls,
                "Log every call, not only those that fail or are slow")
      ->excludes(serve.add_flag("--quiet", flags->quiet, "Log nothing"));
  serve.callback([flags] { Serve(*flags); });
}

}  // namespace gannet::cli
