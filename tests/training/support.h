#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "tests/support/programs.h"

namespace gannet::test {

using internal::Json;
using internal::Process;
using internal::Text;

Arguments operator+(Arguments first, const Arguments& more);

// Runs `gannet` with --json, expects success and returns the result.
Json Result(const Arguments& arguments);

// The first line of the process's output that holds `text`. It fails the test if there is none.
std::string AwaitLine(Process& process, const std::string& text);

std::vector<std::string> Lines(const std::string& text);
std::vector<Json> JsonLines(const fs::path& file);
std::string Weights(const fs::path& run);

// `gannet import` with these arguments. Returns the new graph.
fs::path Imported(const Arguments& arguments);
// A run of 30 epochs.
fs::path Trained(const fs::path& graph, const Arguments& flags = {});
fs::path Predicted(const fs::path& run, const fs::path& graph, const Arguments& flags = {},
                   const char* ending = ".jsonl");
// Succeeds if two files of JSON Lines have rows, and in each the same probabilities.
testing::AssertionResult SamePredictions(const fs::path& got, const fs::path& expected);

// Trains for 4 epochs with these flags: alone, served on more threads, resumed, and on 3 workers.
void ExpectOneAnswer(const fs::path& graph, const Arguments& flags = {});

// A file in tests/data/cases.
inline fs::path Case(const std::string& path) { return GANNET_TEST_DATA "/cases/" + path; }
fs::path CsvFile(const std::string& text);
// With this header, and then line(0) to line(count - 1). An empty line is left out.
fs::path CsvFile(const std::string& header, int count, const std::function<std::string(int)>& line);
// Between 0 and 1, and always the same for a row and a column.
double Draw(int row, int column = 0);
// A whole number below `bound`, likewise.
int DrawBelow(int bound, int row, int column = 0);
// The training loss of each epoch.
std::vector<double> Losses(const fs::path& run);

// 1,200 nodes in 3 classes, of which about half train.
fs::path Generated(int64_t features = 40);

// Node i is of class i % classes, which its features show through noise, and has edges to the next
// two of its class. Thirds of the nodes train, validate and test.
struct Village {
  int nodes = 90;
  std::vector<std::string> classes{"a", "b", "c"};
  std::vector<std::string> names;  // In byte order. Without them, the ids are -40, -30 and so on.
  bool labels = true;
  bool multi_label = false;      // Each node also has the class after its own.
  int unlabelled_every = 0;      // Node i has no label if this divides i.
  bool reverse_classes = false;  // The same labels, with the list of classes reversed.
  bool edge_features = false;
  FeatureInfo features{.name = "features", .width = 4};  // Its scaling is applied.
  std::vector<std::string> splits{"train", "val", "test"};

  fs::path Store() const;
};

// A Python with torch and tensorboard, which is installed into the cache if need be.
std::string Python();

}  // namespace gannet::test
