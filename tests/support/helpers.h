#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gannet/graph.h"
#include "gannet/graph_builder.h"

namespace gannet::test {

namespace fs = std::filesystem;
using Ids = std::vector<NodeId>;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::IsEmpty;

// The file of a stored graph's first shard.
inline constexpr const char* kShard = "shard-0000.gannet";

// A new path in a folder that is removed when the test program ends.
fs::path NewPath();

// Stores the edges. Their ends and `more_nodes` are the nodes.
fs::path Store(const std::vector<NewEdge>& edges, int shards = 1, const Ids& more_nodes = {});
Graph Make(const std::vector<NewEdge>& edges, int shards = 1, const Ids& more_nodes = {});

// Succeeds if `action` throws an Error with that code, whose message contains `text`.
testing::AssertionResult Fails(ErrorCode code, const std::string& text,
                               const std::function<void()>& action);

// Succeeds if the outcomes are those expected, and each count is within 5 standard deviations of
// its share of the total. A fair sampler fails one comparison in 1.7 million.
template <class Outcome>
testing::AssertionResult Distributed(const std::map<Outcome, int>& counts,
                                     const std::map<Outcome, double>& shares, double total = 0) {
  if (total == 0) {
    for (const auto& [outcome, count] : counts) total += count;
  }
  if (counts.size() != shares.size()) {
    return testing::AssertionFailure() << "got " << testing::PrintToString(counts);
  }
  for (const auto& [outcome, share] : shares) {
    const int count = counts.contains(outcome) ? counts.at(outcome) : 0;
    if (std::abs(count - total * share) > 5 * std::sqrt(total * share * (1 - share))) {
      return testing::AssertionFailure()
             << testing::PrintToString(outcome) << " came " << count << " times of " << total;
    }
  }
  return testing::AssertionSuccess();
}

template <class Range>
auto Vector(const Range& range) {
  return std::vector<std::ranges::range_value_t<Range>>(range.begin(), range.end());
}

std::string Read(const fs::path& file);
void Write(const fs::path& file, const std::string& content);

// As chmod takes it.
inline int ModeOf(const fs::path& path) { return static_cast<int>(fs::status(path).permissions()); }
inline void SetMode(const fs::path& path, int mode) {
  fs::permissions(path, static_cast<fs::perms>(mode));
}
// Writes into the file that is there, as cp does.
void Overwrite(const fs::path& file, const std::string& content);
// In byte order.
std::vector<std::string> NamesIn(const fs::path& folder);

// The folder of public sample data that GANNET_SAMPLES names, or else empty.
fs::path Samples();
#define SKIP_WITHOUT_SAMPLES() \
  if (Samples().empty()) GTEST_SKIP() << "it needs real data, and GANNET_SAMPLES is not set"

// Sets an environment variable until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  std::string name_;
  std::optional<std::string> before_;
};

// An empty cache, and no way to reach the network for data.
struct Offline {
  explicit Offline(const fs::path& data = {}) : data_folder("GANNET_DATA", data) {}

  fs::path cache = NewPath();
  ScopedVariable cache_folder{"GANNET_CACHE", cache};
  ScopedVariable data_folder;
  ScopedVariable url{"GANNET_DATA_URL", "file://" + NewPath().string()};
  ScopedVariable no_index{"PIP_NO_INDEX", "1"};
  ScopedVariable no_links{"PIP_FIND_LINKS", NewPath()};
};

}  // namespace gannet::test
