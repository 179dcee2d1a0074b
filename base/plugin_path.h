#pragma once

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "base/files.h"

namespace gannet::internal {

// What to give dlopen for one of Gannet's plug-ins. It lies beside the shared library that holds
// `name`, a string literal, or in ../lib if a program holds it. Otherwise the loader looks for it.
inline std::filesystem::path PluginPath(const char* name) {
  Dl_info symbol{};
  link_map* holder = nullptr;
  dladdr1(name, &symbol, reinterpret_cast<void**>(&holder), RTLD_DL_LINKMAP);
  const std::filesystem::path shared = holder != nullptr ? holder->l_name : "";
  const std::filesystem::path folder =
      shared.empty() ? Resolve("/proc/self/exe").parent_path() / "../lib" : shared.parent_path();
  return Exists(folder / name) ? folder / name : name;
}

}  // namespace gannet::internal
