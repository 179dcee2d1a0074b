// Part of `gannet`, which has no LibTorch, and so can still speak when the loader refuses that.

#include "cli/launch/hand_over.h"

#include <unistd.h>

#include <cstdlib>

#include "base/fail.h"
#include "base/files.h"
#include "base/process.h"
#include "cli/common/doctor.h"
#include "cli/common/programs.h"
#include "cli/common/trainer_commands.h"

namespace gannet::cli {
namespace {

namespace fs = std::filesystem;
using internal::Process;
using internal::Text;

constexpr std::chrono::minutes kPatience(5);

// Where the loader finds LibTorch. Asking takes milliseconds, since nothing is relocated or run.
std::string FoundLibTorch(const fs::path& trainer) {
  constexpr std::string_view kLead = "libtorch_cpu.so => ";
  const std::string list =
      Process({trainer}, {.merge_errors = true, .variables = {{"LD_TRACE_LOADED_OBJECTS", "1"}}})
          .Finish(kPatience)
          .output;
  const size_t lead = list.find(kLead);
  if (lead == std::string::npos) return "";
  const std::string line = list.substr(0, list.find('\n', lead)).substr(lead + kLead.size());
  return line.starts_with("not found") ? "" : line.substr(0, line.rfind(" ("));
}

// By its size, since pip may have put a copy anywhere.
bool IsTheOneBuiltWith(const fs::path& found) {
  std::error_code error;
  return file_size(found, error) == GANNET_LIBTORCH_BYTES;
}

// Empty if the trainer can start.
std::string WhyItCannotStart(const fs::path& trainer, const std::string& found) {
  const auto [status, output] =
      Process({trainer, "--version"}, {.merge_errors = true}).Finish(kPatience);
  if (status == 0) return "";
  return Text("Gannet was built with LibTorch ", GANNET_LIBTORCH_VERSION, " at ",
              GANNET_LIBTORCH_FILE, ", and cannot start", found.empty() ? "" : " with " + found,
              " (",
              status > 128 ? Text("signal ", status - 128) : output.substr(0, output.find('\n')),
              "); take any other LibTorch off LD_LIBRARY_PATH, or build Gannet again");
}

}  // namespace

void HandOver(char** argv) {
  const std::string start = StartMark();
  const fs::path trainer = SiblingProgram("gannet-train");
  const bool doctor = std::string_view(argv[1]) == "doctor";
  std::string problem =
      Text(trainer, " is missing; build Gannet with LibTorch, as ./run build does");
  if (access(trainer.c_str(), X_OK) == 0) {
    const std::string found = FoundLibTorch(trainer);
    problem = doctor || !IsTheOneBuiltWith(found) ? WhyItCannotStart(trainer, found) : "";
  }
  if (!problem.empty() && doctor) Doctor({{"LibTorch", "not loaded", problem}});
  if (!problem.empty()) internal::Fail(ErrorCode::kFailedPrecondition, problem);
  // By default an idle OpenMP thread spins for milliseconds, which makes a small step take twenty
  // times as long when another program wants its core. The runtime reads this as it loads.
  // NOLINTBEGIN(concurrency-mt-unsafe): there are no threads yet.
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) setenv("GOMP_SPINCOUNT", "5000", /*replace=*/0);
  setenv(kStartVariable, start.c_str(), /*replace=*/1);
  // NOLINTEND(concurrency-mt-unsafe)
  execv(trainer.c_str(), argv);
  internal::FailOnFile("run the part of Gannet that needs LibTorch,", trainer);
}

}  // namespace gannet::cli
