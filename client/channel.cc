#include "client/channel.h"

#include <grpcpp/channel.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <chrono>
#include <list>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "base/loopback.h"
#include "protocol/address.h"
#include "protocol/credentials.h"
#include "protocol/limits.h"

namespace gannet::internal {
namespace {

using Kind = Outcome::Kind;

std::shared_ptr<grpc::ChannelCredentials> TlsCredentials(const ConnectOptions& options) {
  KeyPair pair = ReadKeyPair(options.tls_cert, options.tls_key);
  return grpc::SslCredentials({options.tls_ca.empty() ? "" : ReadCertificates(options.tls_ca),
                               std::move(pair.key), std::move(pair.certificates)});
}

grpc::ChannelArguments Arguments() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxReplyBytes);
  // Its own connection, which shares no backoff with another Graph's.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  // A restarted server may have another address behind its name.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  // Finds a connection that died without a word, early enough to retry within the default timeout.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 5000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A web proxy in the environment is meant for downloads, not for graph servers.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  return arguments;
}

gpr_timespec GrpcTime(Clock::time_point time) {
  const std::chrono::nanoseconds left = time - Clock::now();
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_nanos(left.count(), GPR_TIMESPAN));
}

// An error of the server's own.
Outcome Refusal(const grpc::Status& status) {
  const auto as = [&](Kind kind, ErrorCode code) {
    return Outcome{.kind = kind, .code = code, .message = status.error_message()};
  };
  const auto code = static_cast<ErrorCode>(status.error_code());
  switch (status.error_code()) {
    case grpc::INVALID_ARGUMENT:
    case grpc::NOT_FOUND:
    case grpc::RESOURCE_EXHAUSTED:
      return as(Kind::kWrongRequest, code);
    case grpc::FAILED_PRECONDITION:
    case grpc::DATA_LOSS:
    case grpc::UNAUTHENTICATED:
      return as(Kind::kWrongServer, code);
    case grpc::UNAVAILABLE:
    case grpc::CANCELLED:
      return as(Kind::kBusy, ErrorCode::kUnavailable);
    default:
      return as(Kind::kWrongServer, ErrorCode::kInternal);
  }
}

// gRPC tells failures of TLS from others only in its messages.
Outcome TransportFailure(const grpc::Status& status, bool tls) {
  constexpr std::string_view kCause = "last error: ";
  std::string text = status.error_message();
  if (const size_t at = text.find(kCause); at != std::string::npos) {
    text.erase(0, at + kCause.size());
  }
  // What is left starts like "UNKNOWN: ipv4:127.0.0.1:50051: ", which the reader knows.
  const bool in_connecting = text != status.error_message();
  if (const size_t at = text.find(": ipv"); in_connecting && at != std::string::npos) {
    if (const size_t end = text.find(": ", at + 1); end != std::string::npos)
      text.erase(0, end + 2);
  }
  const auto says = [&](const char* words) { return text.find(words) != std::string::npos; };
  if (status.error_code() == grpc::UNIMPLEMENTED) {
    return {0, Kind::kWrongServer, ErrorCode::kFailedPrecondition,
            "this is not a Gannet graph server"};
  }
  if (status.error_code() == grpc::DEADLINE_EXCEEDED) return {0, Kind::kLost};
  if (says("Ssl handshake failed") || says("Peer name")) {
    return {0, Kind::kWrongServer, ErrorCode::kUnauthenticated,
            "the server's certificate is not trusted, or it does not use TLS; check --tls-ca, and "
            "that the certificate is current and names this host: " +
                text};
  }
  // A server hangs up on a client that it cannot accept, but so does a proxy whose server is down.
  if (in_connecting && !says("refused") && !says("timed out") && !says("unreachable") &&
      !says("No route")) {
    text += tls ? "; if it asks for mutual TLS, it needs a --tls-cert and --tls-key that it trusts"
                : "; if it uses TLS, give --tls or --tls-ca";
  }
  return {0, Kind::kLost, ErrorCode::kUnavailable, text};
}

}  // namespace

Channel::Channel(const std::string& address, const ConnectOptions& options)
    : address_(ParseAddress(address).Text()),
      tls_(options.tls || !options.tls_ca.empty() || !options.tls_cert.empty() ||
           !options.tls_key.empty()),
      authorization_(options.token_file.empty() ? ""
                                                : kTokenPrefix + ReadToken(options.token_file)) {
  Require(
      authorization_.empty() || tls_ || options.insecure || IsLoopback(ParseAddress(address).host),
      address_, " is beyond loopback, and the token would travel unencrypted; give --tls or ",
      "--tls-ca, or pass --insecure (in code, `insecure`)");
  PrepareGrpc();
  channel_ = std::make_unique<std::shared_ptr<grpc::Channel>>(grpc::CreateCustomChannel(
      "dns:///" + address_, tls_ ? TlsCredentials(options) : grpc::InsecureChannelCredentials(),
      Arguments()));
}

// A forked child shares the socket, and would close it for its parent.
Channel::~Channel() {
  if (!OwnsGrpc()) std::ignore = channel_.release();
}

bool Channel::Connected() const {
  return (*channel_)->GetState(/*try_to_connect=*/true) == GRPC_CHANNEL_READY;
}

struct Attempts::State {
  struct Attempt {
    const Channel* channel;
    size_t label;
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
    grpc::ByteBuffer reply;
    grpc::Status status;
  };

  void End(const Attempt* attempt) {
    --attempt->channel->calls_in_flight_;
    in_flight.remove_if([&](const Attempt& other) { return &other == attempt; });
  }

  grpc::CompletionQueue events;
  Method method = Method::kHandshake;
  grpc::ByteBuffer request;
  std::list<Attempt> in_flight;
};

Attempts::Attempts(Method method, Bytes request) {
  RequireOwnGrpc();
  state_ = std::make_unique<State>();
  state_->method = method;
  state_->request = ToBuffer(std::move(request));
}

Attempts::~Attempts() {
  for (State::Attempt& attempt : state_->in_flight) attempt.context.TryCancel();
  state_->events.Shutdown();
  void* ended = nullptr;
  bool ok = false;
  while (state_->events.Next(&ended, &ok)) state_->End(static_cast<State::Attempt*>(ended));
}

void Attempts::Start(const Channel& channel, size_t label, Clock::time_point deadline) {
  State::Attempt& attempt = state_->in_flight.emplace_back();
  attempt.channel = &channel;
  attempt.label = label;
  ++channel.calls_in_flight_;
  attempt.context.set_deadline(GrpcTime(deadline));
  if (!channel.authorization_.empty()) {
    attempt.context.AddMetadata(kTokenHeader, channel.authorization_);
  }
  attempt.reader = grpc::GenericStub(*channel.channel_)
                       .PrepareUnaryCall(&attempt.context, MethodPath(state_->method),
                                         state_->request, &state_->events);
  attempt.reader->StartCall();
  attempt.reader->Finish(&attempt.reply, &attempt.status, &attempt);
}

std::optional<Outcome> Attempts::Wait(Clock::time_point until) {
  void* ended = nullptr;
  bool ok = false;
  if (state_->events.AsyncNext(&ended, &ok, GrpcTime(until)) != grpc::CompletionQueue::GOT_EVENT) {
    return std::nullopt;
  }
  const auto& attempt = *static_cast<const State::Attempt*>(ended);
  Outcome outcome;
  if (attempt.status.ok()) {
    outcome.reply = FromBuffer(attempt.reply);
  } else if (attempt.context.GetServerTrailingMetadata().contains(kRefusalTrailer)) {
    outcome = Refusal(attempt.status);
  } else {
    outcome = TransportFailure(attempt.status, attempt.channel->tls_);
  }
  outcome.label = attempt.label;
  state_->End(&attempt);
  return outcome;
}

}  // namespace gannet::internal
