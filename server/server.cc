#include "gannet/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <optional>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "base/loopback.h"
#include "protocol/address.h"
#include "protocol/credentials.h"
#include "protocol/limits.h"
#include "server/health.h"
#include "server/listener.h"
#include "server/service.h"

namespace gannet {
namespace {

using internal::Address;
using internal::Text;
using std::chrono::milliseconds;

constexpr milliseconds kDrain(5000);
// For clients to hear that the connection ends. An idle one does not listen.
constexpr milliseconds kGoodbye(100);
constexpr size_t kTransportBytes = size_t{1} << 30;
constexpr int kMostCallsOnAConnection = 128;
// For health and reflection.
constexpr int kMostSideThreads = 2 * internal::HealthService::kMostWatchers;

// `way_out` is how to allow an address beyond loopback, where that is not allowed.
Address ListenAddress(const std::string& text, bool any_host, const char* way_out) {
  const Address address = internal::Numeric(internal::ParseAddress(text));
  internal::Require(any_host || internal::IsLoopback(address.host), text,
                    " is beyond loopback and would not be encrypted; ", way_out,
                    " --insecure (in C++, `insecure`)");
  return address;
}

std::shared_ptr<grpc::ServerCredentials> Credentials(const ServerOptions& options) {
  const internal::KeyPair pair = internal::ReadKeyPair(options.tls_cert, options.tls_key);
  if (pair.key.empty()) {
    internal::Require(options.tls_client_ca.empty(),
                      "mutual TLS needs the server's own --tls-cert and --tls-key too");
    return grpc::InsecureServerCredentials();
  }
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs.push_back({pair.key, pair.certificates});
  if (!options.tls_client_ca.empty()) {
    tls.pem_root_certs = internal::ReadCertificates(options.tls_client_ca);
    tls.client_certificate_request = GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
  }
  return grpc::SslServerCredentials(tls);
}

void LimitTransport(grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(internal::kMaxRequestBytes);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMostCallsOnAConnection);
  builder.SetResourceQuota(
      grpc::ResourceQuota().Resize(kTransportBytes).SetMaxThreads(kMostSideThreads));
  // gRPC would inflate a request before it looks at the size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  // A client that has vanished must not keep its calls or its connection for ever.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, 3'600'000);
  // Clients ping for the same reason, and gRPC would hang up on them for it.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
}

std::string Serving(const internal::Generation& graph) {
  return Text("serving graph ", graph.info().identity, ", shard ",
              internal::Join(graph.ShardNumbers(), ","), " of ", graph.info().shards);
}

std::string Protection(const ServerOptions& options) {
  const char* tls = options.tls_client_ca.empty() ? "TLS" : "mutual TLS";
  return Text(options.tls_cert.empty() ? "no TLS" : tls, ", ",
              options.token_file.empty() ? "no token" : "a token");
}

}  // namespace

struct Server::State {
  State(const std::filesystem::path& graph, const ServerOptions& options)
      : folder(absolute(graph)),
        generations(graph, options.shards, options.keep_earlier),
        gate(options),
        log(options) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    if (!server) return;
    health.Stop();
    log.Say("draining");
    const int left = gate.Drain(kDrain);
    listener.reset();
    server->Shutdown(std::chrono::system_clock::now() + kGoodbye);
    service->Stop();
    log.Say(left == 0 ? "stopped" : Text("stopped; calls cut short: ", left));
  }

  void Start(internal::Listener& socket, std::shared_ptr<grpc::ServerCredentials> credentials) {
    using Experimental = grpc::ServerBuilder::experimental_type;
    using Acceptor = grpc::experimental::ExternalConnectionAcceptor;
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    LimitTransport(builder);
    const std::shared_ptr<Acceptor> acceptor = builder.experimental().AddExternalConnectionAcceptor(
        Experimental::ExternalConnectionType::FROM_FD, std::move(credentials));
    service = std::make_unique<internal::Service>(
        internal::Service::Parts{generations, gate, log, metrics.get()},
        builder.AddCompletionQueue());
    builder.RegisterService(service.get());
    builder.RegisterService(&health);
    server = builder.BuildAndStart();
    if (!server) internal::Fail(ErrorCode::kInternal, "gRPC does not start; check the TLS files");
    service->Start();
    socket.Start(
        [acceptor](int connection) {
          Acceptor::NewConnectionParameters parameters{.fd = connection};
          acceptor->HandleNewConnection(&parameters);
        },
        log);
  }

  std::filesystem::path folder;
  internal::Generations generations;
  internal::Gate gate;
  internal::CallLog log;
  internal::HealthService health;
  std::unique_ptr<internal::Metrics> metrics;
  std::unique_ptr<internal::Service> service;
  std::unique_ptr<grpc::Server> server;
  std::optional<internal::Listener> listener;
  std::string address;
  std::string metrics_address;
};

Server::Server(const std::filesystem::path& folder, const ServerOptions& options)
    : state_(std::make_unique<State>(folder, options)) {
  internal::PrepareGrpc();
  State& state = *state_;
  const auto credentials = Credentials(options);
  Address address = ListenAddress(options.listen, options.insecure || !options.tls_cert.empty(),
                                  "give --tls-cert and --tls-key, or pass");
  if (!options.metrics.empty()) {
    Address metrics =
        ListenAddress(options.metrics, options.insecure, "metrics are plain HTTP, so pass");
    state.metrics = std::make_unique<internal::Metrics>(metrics);
    metrics.port = state.metrics->port();
    state.metrics_address = metrics.Text();
  }

  internal::Listener& listener = state.listener.emplace(address);
  address.port = listener.port();
  state.address = address.Text();
  state.Start(listener, credentials);

  state.log.Say(Text(Serving(*state.generations.All()[0]), ", on ", state.address, " with ",
                     Protection(options)));
}

void Server::Reload(const std::filesystem::path& folder) const {
  State& state = *state_;
  state.log.Say("now " + Serving(*state.generations.Open(folder.empty() ? state.folder : folder)));
}

Server::Server(Server&& other) noexcept = default;

Server& Server::operator=(Server&& other) noexcept {
  const Server before(std::move(*this));
  state_ = std::move(other.state_);
  return *this;
}

// A forked child has none of the threads that the destructor would wait for.
Server::~Server() {
  if (state_ && !internal::OwnsGrpc()) std::ignore = state_.release();
}

const std::string& Server::address() const { return state_->address; }
const std::string& Server::metrics_address() const { return state_->metrics_address; }

}  // namespace gannet
