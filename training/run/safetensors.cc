#include "training/run/safetensors.h"

#include <cstring>

#include "base/files.h"
#include "base/json.h"
#include "base/publish.h"
#include "graph_engine/store/format.h"

namespace gannet::internal {
namespace {

constexpr const char* kMetadata = "__metadata__";
constexpr const char* kChecksum = "gannet_checksum";
constexpr uint64_t kMaxHeaderBytes = 100'000'000;  // The format's own limit.

// Of the content and not of the file, so that it survives a tool that reorders the tensors.
std::string ChecksumOf(const Safetensors& content) {
  Json summary = {{kMetadata, content.metadata}};
  for (const auto& [name, tensor] : content.tensors) {
    summary[name] = {tensor.dtype, tensor.shape, Checksum(tensor.bytes)};
  }
  return Text(std::hex, Checksum(JsonText(summary)));
}

Safetensors Parse(std::string_view bytes) {
  uint64_t header_bytes = 0;
  Require(bytes.size() >= sizeof(header_bytes), "it has only ", bytes.size(), " bytes");
  std::memcpy(&header_bytes, bytes.data(), sizeof(header_bytes));
  bytes.remove_prefix(sizeof(header_bytes));
  Require(header_bytes <= std::min(bytes.size(), kMaxHeaderBytes), "its header is cut short");
  const Json header = ParseJson(bytes.substr(0, header_bytes));
  bytes.remove_prefix(header_bytes);

  Safetensors content;
  uint64_t used = 0;
  for (const auto& [name, entry] : header.get_ref<const Json::object_t&>()) {
    if (name == kMetadata) {
      entry.get_to(content.metadata);
      continue;
    }
    const auto [begin, end] = entry.at("data_offsets").get<std::pair<uint64_t, uint64_t>>();
    Require(begin <= end && end <= bytes.size() && (used += end - begin) <= bytes.size(),
            "it ends within tensor ", name);
    content.tensors[name] = {entry.at("dtype"), entry.at("shape"),
                             std::string(bytes.substr(begin, end - begin))};
  }
  if (const auto checksum = content.metadata.extract(kChecksum)) {
    Require(checksum.mapped() == ChecksumOf(content), "its checksum is wrong");
    content.checked = true;
  }
  return content;
}

}  // namespace

void WriteSafetensors(const Safetensors& content, const std::filesystem::path& file,
                      const std::filesystem::path& sibling) {
  Json header = {{kMetadata, content.metadata}};
  header[kMetadata][kChecksum] = ChecksumOf(content);
  std::string data;
  for (const auto& [name, tensor] : content.tensors) {
    header[name] = {{"dtype", tensor.dtype},
                    {"shape", tensor.shape},
                    {"data_offsets", {data.size(), data.size() + tensor.bytes.size()}}};
    data += tensor.bytes;
  }
  std::string text = JsonText(header);
  text.append(-text.size() % 8, ' ');
  const uint64_t size = text.size();
  PublishFile(file, std::string(reinterpret_cast<const char*>(&size), sizeof(size)) + text + data,
              sibling);
}

Safetensors ReadSafetensors(const std::filesystem::path& file) {
  return ParseSafetensors(MappedFile(file).text(), file);
}

Safetensors ParseSafetensors(std::string_view bytes, const std::filesystem::path& file) {
  try {
    return Parse(bytes);
  } catch (const std::exception& error) {
    Fail(ErrorCode::kDataLoss, file, " is damaged, or is not a safetensors file: ", error.what());
  }
}

}  // namespace gannet::internal
