// How Gannet drives NCCL, against a stand-in that behaves as LibTorch's does: its wait() returns at
// once unless it is given a timeout.

#include "training/distributed/nccl_group.h"

#include <torch/csrc/distributed/c10d/TCPStore.hpp>

#include "tests/training/support.h"
#include "training/distributed/rendezvous.h"

namespace gannet::test {
namespace {

using std::chrono::milliseconds;

class CountingBackend : public c10d::Backend {
 public:
  CountingBackend() : c10d::Backend(0, 2) {}

  void abort() override { ++aborts; }
  void shutdown() override { ++shutdowns; }

  int aborts = 0;
  int shutdowns = 0;
};

class QueuedWork : public c10d::Work {
 public:
  bool isCompleted() override { return --looks_left <= 0; }
  bool wait(milliseconds timeout) override {
    if (timeout != kNoTimeout && !error.empty()) throw std::runtime_error(error);
    return true;
  }

  int64_t looks_left = 5;
  std::string error;
};

TEST(NcclGroup, WaitsForTheEndAndThrowsOnAFailureOrATimeout) {
  const auto backend = c10::make_intrusive<CountingBackend>();
  const internal::NcclGroup patient(backend, kPatience);
  QueuedWork work;
  patient.Wait(work);
  EXPECT_EQ(work.looks_left, 0);

  work.error = "remote process exited";
  EXPECT_THAT([&] { patient.Wait(work); },
              testing::ThrowsMessage<std::runtime_error>("remote process exited"));

  work.looks_left = INT64_MAX;
  EXPECT_THAT([&] { internal::NcclGroup(backend, milliseconds(20)).Wait(work); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("within 0.02 s")));
}

TEST(NcclGroup, EndsWithOneAbortAndWaitsForNoOtherWorker) {
  for (const bool failed : {false, true}) {
    const auto backend = c10::make_intrusive<CountingBackend>();
    {
      internal::NcclGroup group(backend, kPatience);
      if (failed) group.Abort();
    }
    EXPECT_EQ(backend->aborts, 1);
    EXPECT_EQ(backend->shutdowns, 0);
  }
}

TEST(Rendezvous, ClearsWhatAnNcclTimeoutLeftInTheLaunchersStore) {
  const internal::LocalStore served = internal::ServeStore();
  c10d::TCPStore store(served.launch.host, {.port = served.launch.port, .waitWorkers = false});
  store.set("exception_dump", std::vector<uint8_t>{1});
  const internal::Rendezvous meeting(served.launch, kPatience, {});
  EXPECT_FALSE(store.check({"exception_dump"}));
}

}  // namespace
}  // namespace gannet::test
