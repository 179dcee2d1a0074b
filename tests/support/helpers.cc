#include "tests/support/helpers.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>
#include <utility>

#include "base/files.h"
#include "base/temporary_folder.h"

// NOLINTBEGIN(concurrency-mt-unsafe): tests change the environment on their main thread alone.
namespace gannet::test {

fs::path NewPath() {
  static const internal::TemporaryFolder kFolder(fs::temp_directory_path());
  static int count = 0;
  return kFolder.path() / std::to_string(count++);
}

fs::path Store(const std::vector<NewEdge>& edges, int shards, const Ids& more_nodes) {
  fs::path folder = NewPath();
  GraphBuilder builder(folder, {.shards = shards});
  std::set<NodeId> nodes(more_nodes.begin(), more_nodes.end());
  for (const NewEdge& edge : edges) {
    builder.AddEdge(edge);
    nodes.insert({edge.source, edge.target});
  }
  for (const NodeId node : nodes) builder.AddNode({.id = node});
  builder.Finish();
  return folder;
}

Graph Make(const std::vector<NewEdge>& edges, int shards, const Ids& more_nodes) {
  return Graph::Open(Store(edges, shards, more_nodes));
}

testing::AssertionResult Fails(ErrorCode code, const std::string& text,
                               const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() == code && std::string(error.what()).find(text) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << "it threw code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "it did not throw";
}

std::string Read(const fs::path& file) { return internal::ReadFile(file, SIZE_MAX); }

void Write(const fs::path& file, const std::string& content) {
  fs::create_directories(file.parent_path());
  fs::remove(file);
  std::ofstream(file, std::ios::binary) << content;
}

void Overwrite(const fs::path& file, const std::string& content) {
  fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
  std::ofstream(file, std::ios::binary) << content;
}

std::vector<std::string> NamesIn(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::path& path : fs::directory_iterator(folder)) names.push_back(path.filename());
  std::ranges::sort(names);
  return names;
}

fs::path Samples() {
  const char* folder = std::getenv("GANNET_SAMPLES");
  return folder != nullptr ? folder : "";
}

ScopedVariable::ScopedVariable(std::string name, const std::string& value)
    : name_(std::move(name)) {
  if (const char* before = std::getenv(name_.c_str())) before_ = before;
  setenv(name_.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  before_ ? setenv(name_.c_str(), before_->c_str(), 1) : unsetenv(name_.c_str());
}

}  // namespace gannet::test
// NOLINTEND(concurrency-mt-unsafe)
