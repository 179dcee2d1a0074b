#include "tests/training/support.h"

#include <numeric>

#include "base/random.h"
#include "gannet/datasets.h"

namespace gannet::test {
namespace {

std::vector<float> FeatureRow(const Village& village, int node) {
  const FeatureInfo& info = village.features;
  std::vector<float> row(info.width);
  float sum = 0;
  for (size_t c = 0; c < row.size(); ++c) {
    row[c] = static_cast<float>(internal::Stream(node).Uniform(c)) +
             (c == node % village.classes.size() ? 2.0F : 0);
    sum += row[c];
  }
  for (size_t c = 0; c < row.size(); ++c) {
    if (info.scaling == "row-sum") row[c] /= sum;
    if (info.scaling == "column")
      row[c] = (row[c] - info.column_offsets[c]) * info.column_factors[c];
  }
  return row;
}

std::vector<int> LabelRow(const Village& village, int node) {
  const int classes = static_cast<int>(village.classes.size());
  const auto place = [&](int c) {
    return village.reverse_classes ? classes - 1 - c % classes : c % classes;
  };
  const bool unlabelled = village.unlabelled_every > 0 && node % village.unlabelled_every == 0;
  if (!village.multi_label) return {unlabelled ? -1 : place(node)};
  std::vector<int> row(classes, unlabelled ? -1 : 0);
  if (!unlabelled) row[place(node)] = row[place(node + 1)] = 1;
  return row;
}

BuildOptions Schema(const Village& village) {
  BuildOptions options{.node_features = {village.features}};
  FeatureInfo label{.name = "label",
                    .dtype = DType::kInt8,
                    .width = village.multi_label ? std::ssize(village.classes) : 1,
                    .classes = village.classes};
  if (village.reverse_classes) std::ranges::reverse(label.classes);
  if (village.labels) options.node_features.push_back(label);
  if (village.edge_features) options.edge_features = {{.name = "features", .width = 2}};
  return options;
}

}  // namespace

Arguments operator+(Arguments first, const Arguments& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

Json Result(const Arguments& arguments) {
  const auto result = Gannet(arguments + Arguments{"--json"});
  EXPECT_EQ(result.status, 0) << result.output;
  return Json::parse(LastLine(result.output));
}

std::string AwaitLine(Process& process, const std::string& text) {
  std::string seen;
  while (const std::optional<std::string> line = process.ReadLine(kPatience)) {
    if (line->find(text) != std::string::npos) return *line;
    seen += *line + '\n';
  }
  throw std::runtime_error(Text("no line has \"", text, "\" in:\n", seen));
}

std::vector<std::string> Lines(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::vector<Json> JsonLines(const fs::path& file) {
  std::vector<Json> values;
  for (const std::string& line : Lines(Read(file))) values.push_back(Json::parse(line));
  return values;
}

std::string Weights(const fs::path& run) { return Read(run / "weights.safetensors"); }

fs::path Imported(const Arguments& arguments) {
  fs::path folder = NewPath();
  const auto result = Gannet(Arguments{"import", "-o", folder} + arguments);
  EXPECT_EQ(result.status, 0) << result.output;
  return folder;
}

fs::path Trained(const fs::path& graph, const Arguments& flags) {
  fs::path run = NewPath();
  Result(Arguments{"train", graph, "-o", run, "--epochs", "30", "--no-baselines"} + flags);
  return run;
}

fs::path Predicted(const fs::path& run, const fs::path& graph, const Arguments& flags,
                   const char* ending) {
  fs::path file = NewPath().concat(ending);
  const auto result = Gannet(Arguments{"predict", run, graph, "-o", file} + flags);
  EXPECT_EQ(result.status, 0) << result.output;
  return file;
}

testing::AssertionResult SamePredictions(const fs::path& got, const fs::path& expected) {
  const std::vector<Json> ours = JsonLines(got);
  const std::vector<Json> theirs = JsonLines(expected);
  if (ours.empty() || ours.size() != theirs.size()) {
    return testing::AssertionFailure() << ours.size() << " rows and " << theirs.size();
  }
  for (size_t row = 0; row < ours.size(); ++row) {
    for (const auto& [name, share] : theirs[row].at("probabilities").items()) {
      if (std::abs(ours[row].at("probabilities").at(name).get<double>() - share.get<double>()) >
          1e-5) {
        return testing::AssertionFailure() << ours[row] << " and " << theirs[row];
      }
    }
  }
  return testing::AssertionSuccess();
}

void ExpectOneAnswer(const fs::path& graph, const Arguments& flags) {
  const auto train = [&](const fs::path& run, const char* epochs, const Arguments& more) {
    return Result(Arguments{"train", graph, "-o", run, "--no-baselines", "--epochs", epochs} +
                  flags + more);
  };
  const fs::path alone = NewPath();
  const Json result = train(alone, "4", {"--threads", "1"});
  const fs::path served = NewPath();
  EXPECT_EQ(train(served, "4", {"--shards", "2", "--threads", "3"})["test_loss"],
            result["test_loss"]);
  EXPECT_TRUE(Weights(served) == Weights(alone));
  const fs::path resumed = NewPath();
  train(resumed, "2", {});
  train(resumed, "4", {"--resume"});
  EXPECT_TRUE(Weights(resumed) == Weights(alone));
  const fs::path shared = NewPath();
  EXPECT_NEAR(train(shared, "4", {"--workers", "3"})["test_loss"], result["test_loss"], 1e-3);
  EXPECT_THAT(Losses(shared), testing::Pointwise(testing::DoubleNear(1e-3), Losses(alone)));
}

fs::path CsvFile(const std::string& text) {
  fs::path file = NewPath().concat(".csv");
  Write(file, text);
  return file;
}

fs::path CsvFile(const std::string& header, int count,
                 const std::function<std::string(int)>& line) {
  std::string text = header + '\n';
  for (int row = 0; row < count; ++row) {
    const std::string cells = line(row);
    if (!cells.empty()) text += cells + '\n';
  }
  return CsvFile(text);
}

double Draw(int row, int column) { return internal::Stream(0).Fork(row).Uniform(column); }

int DrawBelow(int bound, int row, int column) {
  return static_cast<int>(Draw(row, column) * bound);
}

std::vector<double> Losses(const fs::path& run) {
  std::vector<double> losses;
  for (const Json& line : JsonLines(run / "metrics.jsonl")) losses.push_back(line["loss"]);
  return losses;
}

fs::path Generated(int64_t features) {
  fs::path folder = NewPath();
  GenerateGraph(folder, {.nodes = 1200, .edges = 16000, .features = features, .classes = 3});
  return folder;
}

fs::path Village::Store() const {
  fs::path folder = NewPath();
  GraphBuilder builder(folder, Schema(*this));
  const auto id = [&](int node) {
    return names.empty() ? NodeId{node} * 10 - 40 : builder.Id(names[node]);
  };
  std::vector<int64_t> columns(features.kind == FeatureKind::kSparse ? features.width : 0);
  std::iota(columns.begin(), columns.end(), 0);
  for (int node = 0; node < nodes; ++node) {
    const std::vector<float> row = FeatureRow(*this, node);
    const std::vector<int> label = LabelRow(*this, node);
    std::vector values{FeatureValue::Numbers(0, row, columns)};
    if (labels) values.push_back(FeatureValue::Numbers(1, label));
    builder.AddNode({.id = id(node), .features = values});
    for (const int hop : {1, 2}) {
      const std::vector<int> edge_row{hop, node % 2};
      std::vector<FeatureValue> edge_values;
      if (edge_features) edge_values.push_back(FeatureValue::Numbers(0, edge_row));
      const int target = node + hop * static_cast<int>(classes.size());
      if (target < nodes)
        builder.AddEdge({.source = id(node), .target = id(target), .features = edge_values});
    }
    const size_t third = 3 * node / nodes;
    if (third < splits.size()) builder.AddToSplit(splits[third], Ids{id(node)});
  }
  builder.Finish();
  return folder;
}

std::string Python() {
  const auto result = Process({GANNET_TEST_SOURCES "/python.sh"}, {}).Finish(2 * kPatience);
  if (result.status != 0) throw std::runtime_error("could not install the Python packages");
  return LastLine(result.output);
}

}  // namespace gannet::test
