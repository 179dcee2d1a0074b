#include "training/distributed/launch_variables.h"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "base/fail.h"
#include "base/loopback.h"

namespace gannet::internal {
namespace {

bool IsSet(const char* name) { return !Variable(name).empty(); }

int64_t Number(const char* name, int64_t lowest, int64_t highest) {
  const std::string text = Variable(name);
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  Require(error == std::errc() && stop == end && lowest <= value && value <= highest,
          "the environment variable ", name, " must be a number from ", lowest, " to ", highest,
          text.empty() ? ", and is not set" : ", got " + text);
  return value;
}

Launch Place(const char* size, const char* rank, const char* local_rank) {
  Launch launch{.size = static_cast<int>(Number(size, 1, kMostWorkers))};
  launch.rank = static_cast<int>(Number(rank, 0, launch.size - 1));
  launch.local_rank =
      IsSet(local_rank) ? static_cast<int>(Number(local_rank, 0, launch.size - 1)) : launch.rank;
  return launch;
}

std::string JobName(const std::string& by_launcher, int size) {
  return Text(Variable("GANNET_JOB"), "/", by_launcher, "/", size);
}

// `srun --pty bash` gives its variables to every command that is typed into that shell.
bool TypedIntoSrunsShell() {
  if (!IsSet("SLURM_PTY_PORT") || Variable("SLURM_TASK_PID") == Text(getpid())) return false;
  // An srun that is typed there hands the variable on, but its tasks have no terminal.
  return std::ifstream("/dev/tty").is_open();
}

uint16_t MasterPort() { return static_cast<uint16_t>(Number("MASTER_PORT", 1, UINT16_MAX)); }

Launch FromTorchrun() {
  Launch launch = Place("WORLD_SIZE", "RANK", "LOCAL_RANK");
  launch.launcher_has_store = Variable("TORCHELASTIC_USE_AGENT_STORE") == "True";
  if (launch.size == 1 && !launch.launcher_has_store) return launch;
  launch.one_machine = Variable("LOCAL_WORLD_SIZE") == Text(launch.size);
  launch.job = JobName(Variable("TORCHELASTIC_RUN_ID"), launch.size);
  launch.host = Variable("MASTER_ADDR");
  Require(!launch.host.empty(), "WORLD_SIZE is set, so MASTER_ADDR must name worker 0's machine");
  launch.port = MasterPort();
  return launch;
}

// Below the ports that the kernel hands out, and different for the steps that share a machine.
uint16_t PortOfStep() {
  const int64_t job = Number("SLURM_JOB_ID", 0, UINT32_MAX);
  const int64_t step = IsSet("SLURM_STEP_ID") ? Number("SLURM_STEP_ID", 0, UINT32_MAX) : 0;
  return static_cast<uint16_t>(20000 + (job * 101 + step) % 10000);
}

Launch FromSrun() {
  Launch launch = Place("SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_LOCALID");
  if (launch.size == 1) return launch;
  launch.one_machine = Variable("SLURM_STEP_NUM_NODES") == "1";
  launch.job = JobName(Variable("SLURM_JOB_ID") + "." + Variable("SLURM_STEP_ID"), launch.size);
  launch.host = Variable("MASTER_ADDR");
  for (const char* hosts : {"SLURM_STEP_NODELIST", "SLURM_JOB_NODELIST"}) {
    if (launch.host.empty()) launch.host = FirstHost(Variable(hosts));
  }
  Require(!launch.host.empty(), "Slurm lists no nodes; set MASTER_ADDR to task 0's machine");
  launch.port = IsSet("MASTER_PORT") ? MasterPort() : PortOfStep();
  return launch;
}

}  // namespace

std::string Variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): set only at the start.
  return value != nullptr ? value : "";
}

bool Launch::OnLoopback() const { return IsLoopback(host); }

std::map<std::string, std::string> Launch::Variables() const {
  return {{"RANK", Text(rank)},
          {"WORLD_SIZE", Text(size)},
          {"LOCAL_RANK", Text(local_rank)},
          {"MASTER_ADDR", host},
          {"MASTER_PORT", Text(port)},
          {"TORCHELASTIC_USE_AGENT_STORE", launcher_has_store ? "True" : "False"}};
}

std::optional<Launch> ReadLaunch() {
  if (IsSet("WORLD_SIZE") && IsSet("RANK")) return FromTorchrun();
  // A batch script has SLURM_PROCID and SLURM_NTASKS too, although it runs only once.
  const bool in_step = IsSet("SLURM_PROCID") && IsSet("SLURM_STEP_NUM_TASKS");
  if (in_step && !TypedIntoSrunsShell()) return FromSrun();
  return std::nullopt;
}

std::string FirstHost(const std::string& hosts) {
  enum : uint8_t { kOutside, kFirstNumber, kOtherNumbers } place = kOutside;
  std::string host;
  for (const char c : hosts) {
    if (c == ',' && place == kOutside) break;
    if (c == '[' || c == ']') {
      place = c == '[' ? kFirstNumber : kOutside;
    } else if (place != kOutside && (c == ',' || c == '-')) {
      place = kOtherNumbers;
    } else if (place != kOtherNumbers) {
      host += c;
    }
  }
  return host;
}

bool UserChoseThreads() {
  const bool by_torchrun = IsSet("TORCHELASTIC_RUN_ID") && Variable("LOCAL_WORLD_SIZE") != "1" &&
                           Variable("OMP_NUM_THREADS") == "1";
  return IsSet("OMP_NUM_THREADS") && !by_torchrun;
}

std::string CoreSetName() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof(cores), &cores);
  return std::string(host.data()).append(reinterpret_cast<const char*>(&cores), sizeof(cores));
}

}  // namespace gannet::internal
