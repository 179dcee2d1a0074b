#pragma once

#include <filesystem>
#include <string>

#include "gannet/graph.h"

namespace gannet::cli {

// A folder, a dataset's name or "grpc://host:port[,host:port...]". A stored graph in a folder named
// like a dataset comes before the dataset.
struct GraphArgument {
  std::string text;
  double timeout_seconds = std::chrono::duration<double>(ConnectOptions().timeout).count();
  ConnectOptions connect;  // Connecting() adds the timeout and the log.

  Graph Open() const;
  // The stored graph. A dataset is stored in `dataset_shards` shards; servers are an error.
  std::filesystem::path Folder(int dataset_shards = 1) const;
  ConnectOptions Connecting() const;
};

// To standard error. Control codes are spelt out, since a line may hold text from users' files.
void LogLine(const std::string& line);

}  // namespace gannet::cli
