#include "cli/common/graph_argument.h"

#include <cmath>
#include <iostream>
#include <sstream>
#include <string_view>
#include <vector>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/catalog.h"
#include "gannet/datasets.h"
#include "graph_engine/store/format.h"

namespace gannet::cli {
namespace {

constexpr std::string_view kScheme = "grpc://";

}  // namespace

void LogLine(const std::string& line) { std::cerr << internal::WithoutControls(line) + '\n'; }

ConnectOptions GraphArgument::Connecting() const {
  ConnectOptions options = connect;
  options.timeout = std::chrono::milliseconds(std::llround(timeout_seconds * 1000));
  options.log = LogLine;
  return options;
}

std::filesystem::path GraphArgument::Folder(int dataset_shards) const {
  internal::Require(!text.starts_with(kScheme), "this needs the graph's files, and ", text,
                    " names servers; give a folder or a dataset");
  std::error_code ignored;
  const bool stored = exists(std::filesystem::path(text) / internal::kManifestFile, ignored);
  if (stored || internal::FindDataset(text) == nullptr) return text;
  return FetchDataset(text, {dataset_shards, LogLine});
}

Graph GraphArgument::Open() const {
  if (!text.starts_with(kScheme)) return Graph::Open(Folder());
  std::vector<std::string> addresses;
  std::istringstream list(text);
  for (std::string address; std::getline(list >> std::ws, address, ',');) {
    addresses.push_back(address.substr(address.starts_with(kScheme) ? kScheme.size() : 0));
  }
  return Graph::Connect(addresses, Connecting());
}

}  // namespace gannet::cli
