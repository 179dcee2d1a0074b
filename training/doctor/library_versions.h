#pragma once

#include <link.h>

#include <filesystem>
#include <string>
#include <vector>

#include "base/fail.h"

// Inline, since `gannet` uses it too and does not link this library.
namespace gannet::internal {

// A line of `gannet doctor`.
struct Finding {
  std::string name;
  std::string text;
  std::string problem;  // Empty if all is well. Otherwise what is wrong, and what to do.
};

// Empty if no such library is loaded.
inline std::string LoadedPath(const std::string& file) {
  std::vector<std::filesystem::path> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* found) {
        static_cast<decltype(paths)*>(found)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  for (const std::filesystem::path& path : paths) {
    if (path.filename().string().starts_with(file)) return path.lexically_normal();
  }
  return "";
}

inline std::string Leading(const std::string& version, int parts) {
  size_t end = 0;
  for (int part = 0; part < parts && end != std::string::npos; ++part) {
    end = version.find('.', end + 1);
  }
  return version.substr(0, end);
}

// "built with X, loaded Y from PATH". The path is that of the loaded file whose name starts with
// `file`. The first `parts` numbers of the two versions must agree.
inline Finding CompareVersions(const std::string& name, const std::string& built,
                               const std::string& loaded, const std::string& file, int parts) {
  const std::string path = LoadedPath(file);
  const std::string found = (loaded.empty() ? "an unknown version" : loaded) +
                            (path.empty() ? " (linked statically)" : " from " + path);
  Finding finding{name, Text("built with ", built, ", loaded ", found)};
  if (!loaded.empty() && Leading(built, parts) != Leading(loaded, parts)) {
    finding.problem = Text("Gannet was built with ", name, " ", built, " and has loaded ", found,
                           "; take that folder off LD_LIBRARY_PATH, or build Gannet again");
  }
  return finding;
}

}  // namespace gannet::internal
