#include "training/run/run_logs.h"

#include <unistd.h>

#include <chrono>

#include "base/fail.h"
#include "base/json.h"
#include "training/run/run_record.h"
#include "training/tensorboard/events.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEventsPrefix = "events.out.tfevents.";
constexpr std::string_view kEventsSuffix = ".gannet";

std::vector<fs::path> EventFilesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    const std::string name = path.filename();
    if (name.starts_with(kEventsPrefix) && name.ends_with(kEventsSuffix)) files.push_back(path);
  }
  return files;
}

}  // namespace

double SecondsSince1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

RunLogs::RunLogs(const fs::path& folder, const std::vector<Epoch>& epochs)
    : metrics_(folder / kMetricsFile),
      events_(folder / Text(kEventsPrefix, static_cast<int64_t>(SecondsSince1970()), ".", getpid(),
                            kEventsSuffix)) {
  events_.Append(EventFileHeader(SecondsSince1970()));
  for (const Epoch& epoch : epochs) Add(epoch);
  metrics_.PublishOrReplace();

  const std::vector<fs::path> old_events = EventFilesIn(folder);
  events_.PublishOrReplace(old_events.empty() ? folder / kMetricsFile : old_events[0]);
  for (const fs::path& path : old_events) {
    if (!IsSameFile(path, events_.target()) && unlink(path.c_str()) != 0)
      FailOnFile("replace", path);
  }
}

// The metrics hold no times, so that equal runs have equal files.
void RunLogs::Add(const Epoch& epoch) {
  nlohmann::ordered_json line = {{"epoch", epoch.number}, {"loss", epoch.loss}};
  Scalars scalars{{"loss/train", epoch.loss}};
  if (epoch.validation) {
    for (const auto& [name, value] : epoch.validation->All()) {
      line["val_" + name] = value;
      scalars.emplace_back(name + "/val", value);
    }
  }
  scalars.insert(scalars.end(), {{"time_ms/data", epoch.times.data},
                                 {"time_ms/compute", epoch.times.compute},
                                 {"time_ms/all_reduce", epoch.times.reduce},
                                 {"time_ms/validation", epoch.times.validation}});
  metrics_.Append(JsonText(line) + "\n");
  events_.Append(ScalarsRecord(epoch.ended, epoch.number, scalars));
}

}  // namespace gannet::internal
