#include "datasets/import/formats/arrow/hive_folders.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <charconv>

namespace gannet::internal {
namespace {

std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 2);
    const char* const end = digits.data() + digits.size();
    unsigned char byte = 0;
    if (text[at] == '%' && digits.size() == 2 &&
        std::from_chars(end - 2, end, byte, 16).ptr == end) {
      decoded += static_cast<char>(byte);
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

// The length of the folder that holds all the parts.
size_t SharedFolderLength(std::span<const InputFile> parts) {
  std::string_view shared = parts[0].name;
  for (const InputFile& part : parts) {
    shared = shared.substr(0, std::ranges::mismatch(shared, part.name).in1 - shared.begin());
  }
  const size_t slash = shared.rfind('/');
  return slash == std::string_view::npos ? 0 : slash;
}

}  // namespace

std::vector<std::vector<HiveValue>> HiveValuesOf(std::span<const InputFile> parts) {
  const size_t shared = SharedFolderLength(parts);
  std::vector<std::vector<HiveValue>> all;
  for (const InputFile& part : parts) {
    std::vector<std::string> folders =
        absl::StrSplit(part.name.substr(std::min(shared, part.given_length)), '/');
    folders.pop_back();
    std::vector<HiveValue>& values = all.emplace_back();
    for (const std::string_view folder : folders) {
      const size_t equals = folder.find('=');
      if (equals == 0 || equals == std::string_view::npos) continue;
      const std::string_view text = folder.substr(equals + 1);
      values.push_back({PercentDecoded(folder.substr(0, equals)),
                        text == "__HIVE_DEFAULT_PARTITION__" ? "" : PercentDecoded(text)});
    }
  }
  return all;
}

}  // namespace gannet::internal
