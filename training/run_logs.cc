#include "training/run_logs.h"

#include <unistd.h>

#include <bit>
#include <chrono>

#include "base/fail.h"
#include "training/run_record.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEventsPrefix = "events.out.tfevents.";
constexpr std::string_view kEventsSuffix = ".gannet";

// The few fields of TensorFlow's Event message that scalars need are encoded here, because no file
// of this library may see Protobuf's headers.
enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

template <class Number>
std::string Bytes(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

std::string Varint(uint64_t number) {
  std::string bytes;
  for (; number >= 128; number >>= 7) bytes += static_cast<char>(number | 128);
  return bytes + static_cast<char>(number);
}

std::string Field(int number, WireType type, const std::string& value) {
  return Varint(number << 3 | type) + (type == kDelimited ? Varint(value.size()) : "") + value;
}

// CRC-32C, masked as TFRecord files have it.
std::string Check(const std::string& bytes) {
  uint32_t crc = ~0U;
  for (const char byte : bytes) {
    crc ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0x82f63b78U);
  }
  return Bytes(std::rotr(~crc, 15) + 0xa282ead8U);
}

std::string EventRecord(double time, int64_t step, const std::string& content) {
  const std::string event =
      Field(1, kFixed64, Bytes(time)) + Field(2, kVarint, Varint(step)) + content;
  const std::string length = Bytes(uint64_t{event.size()});
  return length + Check(length) + event + Check(event);
}

std::string Scalar(const std::string& tag, double value) {
  return Field(1, kDelimited,
               Field(1, kDelimited, tag) + Field(2, kFixed32, Bytes(static_cast<float>(value))));
}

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
  events_.Append(EventRecord(SecondsSince1970(), 0, Field(3, kDelimited, "brain.Event:2")));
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
  std::string line = Text(R"({"epoch":)", epoch.number, R"(,"loss":)", NumberText(epoch.loss));
  std::string summary = Scalar("loss/train", epoch.loss);
  if (epoch.validation) {
    for (const auto& [name, value] : Figures(*epoch.validation)) {
      line += Text(",\"val_", name, "\":", NumberText(value));
      summary += Scalar(name + "/val", value);
    }
  }
  summary += Scalar("time_ms/data", epoch.times.data) +
             Scalar("time_ms/compute", epoch.times.compute) +
             Scalar("time_ms/all_reduce", epoch.times.reduce) +
             Scalar("time_ms/validation", epoch.times.validation);
  metrics_.Append(line + "}\n");
  events_.Append(EventRecord(epoch.ended, epoch.number, Field(5, kDelimited, summary)));
}

}  // namespace gannet::internal
