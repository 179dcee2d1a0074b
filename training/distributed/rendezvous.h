#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "gannet/graph.h"
#include "training/distributed/launch_variables.h"

namespace c10d {
class Store;
}  // namespace c10d

namespace gannet::internal {

// In the message of a worker that failed only because another did.
inline constexpr const char* kNoContact = " has no contact with the other workers";

// The store of a launcher, served on loopback for as long as `server` lives.
struct LocalStore {
  std::shared_ptr<void> server;
  Launch launch;  // With its address.
};
LocalStore ServeStore();

// The workers' meeting at their store.
class Rendezvous {
 public:
  // Returns when this worker and worker 0 have found each other, and on worker 0 when all have.
  Rendezvous(const Launch& launch, std::chrono::milliseconds timeout, const Log& log);

  // Its keys are this meeting's own, although torchrun's store outlives the workers it restarts.
  c10d::Store& store() const { return *store_; }
  // The name of the store's first meeting.
  const std::string& first_meeting() const { return first_meeting_; }
  bool restarted() const { return restarted_; }

  // This worker's address on the interface that leads to the others. Every worker must call it.
  std::string OwnAddress() const;

  // Waits briefly for the others to leave too. Closing the connections any sooner could break an
  // exchange that is over here but not yet there.
  void Leave() const noexcept;

 private:
  Launch launch_;
  std::string store_address_;
  std::shared_ptr<c10d::Store> store_;
  std::string first_meeting_;
  bool restarted_ = false;
};

// Silences warnings that only repeat our errors, unless TORCH_CPP_LOG_LEVEL asks for them.
void QuietLibTorch();

// What an exception of LibTorch or Gloo says, without its source position and its stack trace.
std::string Cause(const std::exception& error);

}  // namespace gannet::internal
