#include "columnar/plugins.h"

#include <dlfcn.h>

#include <string>

#include "base/fail.h"
#include "base/plugin_path.h"

namespace gannet::internal {
namespace {

template <class Plugin>
const Plugin& LoadPlugin(const char* library, const char* entry, std::string_view need) {
  const auto refuse = [&](const auto&... why) {
    Fail(ErrorCode::kFailedPrecondition, need, ", which needs ", library, why...);
  };
  // With RTLD_LOCAL, nothing else in the process can bind to Arrow's symbols.
  void* handle = dlopen(PluginPath(library).c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) {
    const std::string error = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is per thread.
    if (error.starts_with(Text(library, ": cannot open"))) {
      refuse("; this Gannet was built without it, and ./run build or ./run install adds it");
    }
    refuse(", and that could not be loaded: ", error,
           "; install that version of pyarrow with pip (2700 stands for 27.0.0), and put its "
           "folder on LD_LIBRARY_PATH");
  }
  const auto get = reinterpret_cast<const Plugin* (*)()>(dlsym(handle, entry));
  const Plugin* plugin = get != nullptr ? get() : nullptr;
  if (plugin != nullptr && plugin->version == kPluginVersion) return *plugin;
  Fail(ErrorCode::kFailedPrecondition, library,
       " is from another build of Gannet; run ./run build");
}

}  // namespace

const ArrowPlugin& LoadArrowPlugin(std::string_view need) {
  static const auto& plugin =
      LoadPlugin<ArrowPlugin>("libgannet_arrow.so", "gannet_arrow_plugin", need);
  return plugin;
}

const S3Plugin& LoadS3Plugin(std::string_view need) {
  static const auto& plugin = LoadPlugin<S3Plugin>("libgannet_s3.so", "gannet_s3_plugin", need);
  return plugin;
}

}  // namespace gannet::internal
