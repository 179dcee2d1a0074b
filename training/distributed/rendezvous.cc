#include "training/distributed/rendezvous.h"

#include <c10/util/Logging.h>

#include <cerrno>
#include <future>
#include <random>
#include <set>
#include <system_error>
#include <thread>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

#include "base/clock.h"
#include "base/fail.h"
#include "base/listening_socket.h"
#include "base/loopback.h"
#include "training/distributed/addresses.h"

namespace gannet::internal {
namespace {

using std::chrono::milliseconds;
using StorePointer = c10::intrusive_ptr<c10d::Store>;

constexpr std::chrono::seconds kNoticeAfter(5);

std::string Nonce() {
  std::random_device random;
  return Text(std::hex, random(), random(), random(), random());
}

// Pauses between looks at the store, which get rarer as time passes.
class Patience {
 public:
  Patience(milliseconds timeout, Log log) : timeout_(timeout), log_(std::move(log)) {}

  void WaitFor(const std::string& whom) {
    const Clock::duration waited = Clock::now() - start_;
    if (waited > timeout_) {
      Fail(ErrorCode::kUnavailable, whom, " did not join within ",
           std::chrono::duration<double>(timeout_).count(), " s");
    }
    if (log_ && waited > kNoticeAfter) std::exchange(log_, {})("waiting for " + whom);
    std::this_thread::sleep_for(
        std::clamp<Clock::duration>(waited / 8, milliseconds(1), milliseconds(200)));
  }

 private:
  Clock::time_point start_ = Clock::now();
  milliseconds timeout_;
  Log log_;
};

// Worker 0 names the meeting. Each other worker asks for the name under a nonce, so that it cannot
// read the answer to an earlier worker of its rank.
std::string Host(c10d::Store& store, int size, Patience patience) {
  std::string meeting = Nonce();
  std::set<int> missing;
  for (int rank = 1; rank < size; ++rank) missing.insert(rank);
  while (true) {
    std::erase_if(missing, [&](int rank) {
      const std::string question = Text("ask/", rank);
      if (!store.check({question})) return false;
      store.set("answer/" + store.get_to_str(question), meeting);
      return store.check({Text(meeting, "/here/", rank)});
    });
    if (missing.empty()) return meeting;
    patience.WaitFor((missing.size() == 1 ? "worker " : "workers ") + Join(missing));
  }
}

std::string Attend(c10d::Store& store, int rank, Patience patience) {
  const std::string nonce = Nonce();
  store.set(Text("ask/", rank), nonce);
  while (!store.check({"answer/" + nonce})) patience.WaitFor("worker 0");
  std::string meeting = store.get_to_str("answer/" + nonce);
  store.set(Text(meeting, "/here/", rank), std::string("yes"));
  return meeting;
}

// A cluster's name server may learn of a machine only after it has started.
std::string AwaitAddress(const std::string& host, Patience patience) {
  while (true) {
    if (const std::optional<std::string> address = AddressOf(host)) return *address;
    patience.WaitFor(Text("a machine named ", host));
  }
}

// By itself the store listens on every interface. That is left to it where the others' way in is
// unknown here: the name means loopback on this machine alone, as on Debian, or it is translated.
std::optional<ListeningSocket> SocketForStore(const Launch& launch, const std::string& address) {
  if (IsLoopback(address) && !launch.OnLoopback() && !launch.one_machine) return std::nullopt;
  const std::optional<ListeningSocket> socket = Listen(address, launch.port);
  if (socket || errno == EADDRNOTAVAIL) return socket;
  Fail(ErrorCode::kUnavailable, "cannot listen for workers on ", launch.host, ":", launch.port,
       ": ", std::generic_category().message(errno));
}

c10::intrusive_ptr<c10d::TCPStore> OpenStore(const Launch& launch, const std::string& address,
                                             bool serve, milliseconds timeout) {
  c10d::TCPStoreOptions options{
      .port = launch.port, .isServer = serve, .waitWorkers = false, .timeout = timeout};
  if (const auto listener = serve ? SocketForStore(launch, address) : std::nullopt) {
    options.masterListenFd = listener->descriptor;
    options.port = static_cast<uint16_t>(listener->port);
  }
  return c10::make_intrusive<c10d::TCPStore>(address, options);
}

// Spares a worker that has come to the wrong place the wait for its timeout.
void RequireOwnJob(c10d::Store& store, const Launch& launch) {
  constexpr const char* kKey = "gannet-job";
  if (launch.rank == 0) store.set(kKey, launch.job);
  if (store.get_to_str(kKey) == launch.job) return;
  Fail(ErrorCode::kFailedPrecondition,
       "the workers there are of another job, or another number of ",
       "workers; give each job its own MASTER_PORT");
}

std::shared_ptr<c10d::Store> Shared(const StorePointer& store) {
  return {store.get(), [store](c10d::Store*) {}};
}

}  // namespace

std::string Cause(const std::exception& error) {
  std::string text = error.what();
  text.erase(std::min(text.size(), text.find('\n')));
  text.erase(std::min(text.size(), text.find(". This is typically")));
  if (const size_t end = text.find("] "); text.starts_with('[') && end != std::string::npos) {
    text.erase(0, end + 2);
  }
  return text;
}

void QuietLibTorch() {
  if (Variable("TORCH_CPP_LOG_LEVEL").empty()) FLAGS_caffe2_log_level = c10::GLOG_FATAL;
}

LocalStore ServeStore() {
  Launch launch{.host = "127.0.0.1", .launcher_has_store = true};
  const auto store = OpenStore(launch, launch.host, /*serve=*/true, c10d::Store::kDefaultTimeout);
  launch.port = store->getPort();
  return {Shared(store), launch};
}

Rendezvous::Rendezvous(const Launch& launch, milliseconds timeout, const Log& log)
    : launch_(launch), store_address_(AwaitAddress(launch.host, {timeout, log})) {
  const bool serve = launch.rank == 0 && !launch.launcher_has_store;
  auto opened = std::async(std::launch::async, OpenStore, launch, store_address_, serve, timeout);
  if (opened.wait_for(kNoticeAfter) != std::future_status::ready && log) {
    log(Text("waiting for worker 0 at ", launch.host, ":", launch.port));
  }
  const StorePointer whole = opened.get();
  if (!launch.launcher_has_store) RequireOwnJob(*whole, launch);
  // LibTorch leaves this key after an NCCL timeout, and ends any later process that finds it.
  if (launch.rank == 0) whole->deleteKey("exception_dump");
  const StorePointer store = c10::make_intrusive<c10d::PrefixStore>("gannet/" + launch.job, whole);
  const std::string meeting = launch.rank == 0 ? Host(*store, launch.size, {timeout, log})
                                               : Attend(*store, launch.rank, {timeout, log});
  first_meeting_ = store->compareSet("first", std::string(), meeting);
  restarted_ = first_meeting_ != meeting;
  store_ = Shared(c10::make_intrusive<c10d::PrefixStore>(meeting, store));
}

std::string Rendezvous::OwnAddress() const {
  std::string own = AddressTowards(store_address_);
  if (launch_.OnLoopback() || launch_.one_machine) return own;
  store_->set(Text("address/", launch_.rank), own);
  // Where the store's name means loopback, only the workers of other machines show the way out.
  for (int rank = launch_.size - 1; rank >= 0 && IsLoopback(own); --rank) {
    own = AddressTowards(store_->get_to_str(Text("address/", rank)));
  }
  return own;
}

void Rendezvous::Leave() const noexcept {
  try {
    Patience patience(milliseconds(2000), {});
    for (int64_t left = store_->add("left", 1); left < launch_.size;
         left = store_->add("left", 0)) {
      patience.WaitFor("the others");
    }
    if (launch_.launcher_has_store) return;
    // The store ends with worker 0, which therefore goes last.
    store_->set(Text("gone/", launch_.rank), std::string("yes"));
    for (int rank = 1; launch_.rank == 0 && rank < launch_.size; ++rank) {
      while (!store_->check({Text("gone/", rank)})) patience.WaitFor("the others");
    }
  } catch (const std::exception&) {
    return;  // They are lost, or busy with work of their own.
  }
}

}  // namespace gannet::internal
