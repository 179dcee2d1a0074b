#pragma once

#include <grpcpp/completion_queue.h>
#include <grpcpp/impl/service_type.h>

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "server/call_log.h"
#include "server/gate.h"
#include "server/handlers.h"
#include "server/metrics.h"

namespace gannet::internal {

// Carries gRPC calls to the handlers and back. A call holds a thread only while it is worked on, so
// a slow or paused client keeps no other waiting.
class Service final : public grpc::Service {
 public:
  struct Parts {
    Generations& generations;
    Gate& gate;
    CallLog& log;
    Metrics* metrics;  // May be null.
  };

  Service(const Parts& parts, std::unique_ptr<grpc::ServerCompletionQueue> events);
  ~Service() override;

  // Once the gRPC server has started.
  void Start();
  // Once it has been shut down. Waits for the threads.
  void Stop();

 private:
  class Call;

  void TakeEvents();

  Parts parts_;
  std::unique_ptr<grpc::ServerCompletionQueue> events_;
  std::vector<std::thread> threads_;
  std::atomic<int> calls_ = 0;  // Those that wait for a client too.
};

}  // namespace gannet::internal
