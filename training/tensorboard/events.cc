#include "training/tensorboard/events.h"

#include <isa-l/crc.h>

#include <bit>

#include "event.pb.h"

namespace gannet::internal {
namespace {

template <class Number>
std::string LittleEndian(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

// The bytes and their CRC-32C, masked as TFRecord files have it.
std::string WithChecksum(std::string bytes) {
  const uint32_t crc = ~crc32_iscsi(reinterpret_cast<unsigned char*>(bytes.data()),
                                    static_cast<int>(bytes.size()), ~0U);
  return bytes + LittleEndian(std::rotr(crc, 15) + 0xa282ead8U);
}

std::string RecordOf(const tensorboard::Event& event) {
  const std::string bytes = event.SerializeAsString();
  return WithChecksum(LittleEndian(uint64_t{bytes.size()})) + WithChecksum(bytes);
}

}  // namespace

std::string EventFileHeader(double time) {
  tensorboard::Event event;
  event.set_wall_time(time);
  event.set_file_version("brain.Event:2");
  return RecordOf(event);
}

std::string ScalarsRecord(double time, int64_t step, const Scalars& scalars) {
  tensorboard::Event event;
  event.set_wall_time(time);
  event.set_step(step);
  for (const auto& [tag, number] : scalars) {
    tensorboard::Summary::Value& value = *event.mutable_summary()->add_value();
    value.set_tag(tag);
    value.set_simple_value(static_cast<float>(number));
  }
  return RecordOf(event);
}

}  // namespace gannet::internal
