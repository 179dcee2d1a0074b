#include "cli/launch/local_servers.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <optional>

#include "base/fail.h"
#include "base/files.h"
#include "base/temporary_folder.h"
#include "cli/common/programs.h"
#include "graph_engine/build/reshard.h"

namespace gannet::cli {

namespace {

// The token's file has no name. Children inherit its descriptor, and open it through /proc.
int NewInheritedFile() {
  const int descriptor = memfd_create("gannet-token", 0);
  if (descriptor < 0) internal::FailOnFile("create", "a token");
  return descriptor;
}

std::string PathOf(const internal::OutputFile& file) {
  return internal::Text("/proc/self/fd/", file.descriptor());
}

std::string NewToken() {
  std::array<uint64_t, 4> bits{};
  if (getentropy(bits.data(), sizeof(bits)) != 0) internal::FailOnFile("draw", "a token");
  return internal::Join(bits, "-");
}

}  // namespace

GraphArgument WithLocalServers(GraphArgument given, const std::string& servers,
                               const std::filesystem::path& token_file) {
  given.text = servers;
  given.connect = {.cache_bytes = given.connect.cache_bytes, .token_file = token_file};
  return given;
}

GraphArgument LocalServers::Serving(const GraphArgument& given) const {
  return WithLocalServers(given, "grpc://" + internal::Join(addresses_, ","), PathOf(token_));
}

LocalServers::LocalServers(const GraphArgument& graph, int shards)
    : token_(NewInheritedFile(), "a token") {
  token_.Append(NewToken());
  std::filesystem::path folder = std::filesystem::absolute(graph.Folder(shards));
  // The copy can go as soon as the servers have mapped it, so not even a kill leaves it behind.
  std::optional<internal::TemporaryFolder> scratch;
  if (Graph::Open(folder).info().shards != shards) {
    LogLine(internal::Text("copying the graph into ", shards, " shards"));
    const std::filesystem::path copy =
        scratch.emplace(std::filesystem::temp_directory_path()).path() / "graph";
    internal::Reshard(folder, copy, {.shards = shards});
    folder = copy;
  }
  for (int shard = 0; shard < shards; ++shard) {
    processes_.emplace_back(
        std::vector<std::string>{SiblingProgram("gannet"), "serve", folder, "--shard",
                                 std::to_string(shard), "--listen", "127.0.0.1:0", "--quiet",
                                 "--token-file", PathOf(token_)},
        // They must outlast a Ctrl-C, until the trainer has saved.
        internal::Process::Options{.own_group = true});
  }
  for (internal::Process& process : processes_) {
    const std::optional<std::string> line = process.ReadLine(std::chrono::minutes(1));
    if (!line || !line->starts_with(kListening)) {
      internal::Fail(ErrorCode::kUnavailable, "the server of shard ", addresses_.size(),
                     " did not start");
    }
    addresses_.push_back(line->substr(kListening.size()));
  }
  LogLine("started a server for each shard: " + internal::Join(addresses_));
}

}  // namespace gannet::cli
