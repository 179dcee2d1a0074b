// The commands of the manual, as a user types them.

#include <absl/strings/str_replace.h>

#include <sstream>

#include "tests/serving/support.h"

namespace gannet::test {
namespace {

TEST(Manual, TheWalkThroughDailyUseWorks) {
  std::istringstream page(Read(GANNET_SOURCES "/docs/daily.md"));
  std::string script = "set -euo pipefail; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n";
  bool in_commands = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      in_commands = line == "```sh";
    } else if (in_commands) {
      script += line + '\n';
    }
  }
  const FreePort port;
  script = absl::StrReplaceAll(script, {{"127.0.0.1:50051", port.address}});
  const fs::path folder = NewPath();
  create_directory(folder);
  create_directory_symlink(fs::path(GANNET_SOURCES "/examples"), folder / "examples");
  const auto result = internal::Process({"bash", "-c", R"(cd "$0"; PATH="$1:$PATH"; )" + script,
                                         folder, fs::path(GANNET_PROGRAM).parent_path()},
                                        {.merge_errors = true})
                          .Finish(2 * kPatience);
  ASSERT_EQ(result.status, 0) << result.output;

  const std::string report = Read(folder / "runs/first/report.html");
  const std::string cause = "<tr><th>(age_days|chargebacks)<[^\n]*\n";
  EXPECT_THAT(report, testing::ContainsRegex("<table class='importance'>" + cause + cause));
  const std::string suspects = Read(folder / "suspects.csv");
  EXPECT_EQ(std::ranges::count(suspects, '\n'), 101);
  const std::string top = suspects.substr(suspects.find('\n') + 1, std::string("a1000,").size());
  EXPECT_THAT(Read(folder / "new-accounts.csv"), testing::ContainsRegex(top + "[^\n]*,(fraud)?\n"));
  EXPECT_THAT(Read(folder / "why.svg"), HasSubstr("chargebacks"));
  EXPECT_EQ(std::ranges::count(Read(folder / "everyone.csv"), '\n'), 1 + 1098);
  EXPECT_TRUE(exists(folder / "runs/best/weights.safetensors"));
}

}  // namespace
}  // namespace gannet::test
