#pragma once

#include <deque>

#include "gannet/workers.h"
#include "tests/support/programs.h"
#include "training/distributed/rendezvous.h"

namespace gannet::test {

// Runs the current test again in `count` processes, each of which calls `body`.
inline void OnWorkers(int count,
                      const std::function<void(const Workers&, const fs::path& shared)>& body) {
  if (const auto launch = internal::ReadLaunch()) {
    if (launch->size == count)
      body(Workers::Join({.threads = 1}), internal::Variable("SHARED_FOLDER"));
    return;
  }
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const Arguments command{"/proc/self/exe", std::string("--gtest_filter=") +
                                                test.test_suite_name() + "." + test.name()};
  const fs::path shared = NewPath();
  internal::LocalStore store = internal::ServeStore();
  store.launch.size = count;
  std::deque<internal::Process> workers;
  for (; store.launch.rank < count; ++store.launch.rank) {
    internal::Process::Options options{.merge_errors = true, .variables = store.launch.Variables()};
    options.variables["SHARED_FOLDER"] = shared;
    workers.emplace_back(command, options);
  }
  for (internal::Process& worker : workers) {
    const auto [status, output] = worker.Finish(kPatience);
    EXPECT_EQ(status, 0) << output;
    EXPECT_THAT(output, HasSubstr("[  PASSED  ] 1 test."));
  }
}

}  // namespace gannet::test
