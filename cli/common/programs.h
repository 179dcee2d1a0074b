#pragma once

#include <filesystem>
#include <string_view>

// What Gannet's programs know of each other.
namespace gannet::cli {

// What `serve` prints before its address once it is ready.
inline constexpr std::string_view kListening = "listening on ";

// One of Gannet's executables, which lie side by side.
inline std::filesystem::path SiblingProgram(const char* name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

}  // namespace gannet::cli
