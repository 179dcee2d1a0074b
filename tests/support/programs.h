#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/process.h"
#include "tests/support/helpers.h"

namespace gannet::test {

using Arguments = std::vector<std::string>;
inline constexpr std::chrono::minutes kPatience(5);

// Runs `gannet` to its end. The output has its errors too.
inline internal::Process::Result Gannet(Arguments arguments) {
  arguments.insert(arguments.begin(), GANNET_PROGRAM);
  return internal::Process(arguments, {.merge_errors = true}).Finish(kPatience);
}

// The same from a shell, after these commands.
inline internal::Process::Result GannetAfter(const std::string& commands, Arguments arguments) {
  arguments.insert(arguments.begin(),
                   {"bash", "-c", commands + R"(; exec "$0" "$@")", GANNET_PROGRAM});
  return internal::Process(arguments, {.merge_errors = true}).Finish(kPatience);
}

inline std::string LastLine(std::string output) {
  if (output.ends_with('\n')) output.pop_back();
  return output.substr(output.rfind('\n') + 1);
}

// Succeeds if `gannet` ends with that status and with one message, which contains `text`.
inline testing::AssertionResult Refuses(int status, const std::string& text,
                                        const Arguments& arguments) {
  const auto result = Gannet(arguments);
  const std::string message = LastLine(result.output);
  if (result.status == status && message.find(text) != std::string::npos &&
      result.output.find("gannet: ") + message.size() + 1 == result.output.size()) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << result.status << ": " << result.output;
}

// A real `gannet serve` on loopback.
struct ServerProcess {
  ServerProcess(const fs::path& folder, const std::string& shards,
                const std::string& listen = "127.0.0.1:0", const Arguments& flags = {})
      : process(Command(folder, shards, listen, flags), {}) {
    const std::string line = process.ReadLine(kPatience).value_or("");
    EXPECT_THAT(line, testing::StartsWith("listening on 127.0.0.1:"));
    address = line.substr(line.rfind(' ') + 1);
  }

  internal::Process process;
  std::string address;

 private:
  static Arguments Command(const fs::path& folder, const std::string& shards,
                           const std::string& listen, Arguments flags) {
    flags.insert(flags.begin(), {GANNET_PROGRAM, "serve", folder, "--shard", shards, "--listen",
                                 listen, "--quiet"});
    return flags;
  }
};

}  // namespace gannet::test
