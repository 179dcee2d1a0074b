// Training on a graph with gaps, and with more than the built-in models can use.

#include <limits>

#include "tests/training/support.h"

namespace gannet::test {
namespace {

// 60 nodes on a ring. The first number shows the class, and every third second number is a gap.
struct Survey {
  FeatureInfo features{.name = "features", .width = 2, .columns = {{"a"}, {"b"}}, .missing = true};
  FeatureInfo label{.name = "label", .dtype = DType::kInt32, .classes = {"no", "yes"}};
  float gap = std::numeric_limits<float>::quiet_NaN();
  bool labels_on_edges = false;

  Survey Scaled() const {
    Survey scaled = *this;
    scaled.features.scaling = "column";
    scaled.features.column_offsets = {1, 8};
    scaled.features.column_factors = {2, 0.5};
    return scaled;
  }

  BuildOptions Schema() const {
    BuildOptions options{
        .node_features = {features,
                          {.name = "plan",
                           .kind = FeatureKind::kString,
                           .columns = {{"plan", 1, ColumnKind::kCategory}}},
                          {.name = "email", .kind = FeatureKind::kString, .withheld = true}},
        .edge_features = {{.name = "features", .missing = features.missing}}};
    (labels_on_edges ? options.edge_features : options.node_features).push_back(label);
    return options;
  }

  fs::path Store() const {
    constexpr int kNodes = 60;
    fs::path folder = NewPath();
    GraphBuilder builder(folder, Schema());
    for (int node = 0; node < kNodes; ++node) {
      std::array row{static_cast<float>(node % 2), static_cast<float>(5 + node % 7)};
      for (size_t i = 0; i < features.column_factors.size(); ++i) {
        row[i] = (row[i] - features.column_offsets[i]) * features.column_factors[i];
      }
      if (node % 3 == 0) row[1] = gap;
      const std::array answer{node % 2};
      std::vector values{FeatureValue::Numbers(0, row)};
      if (!labels_on_edges) values.push_back(FeatureValue::Numbers(3, answer));
      builder.AddNode({.id = node, .features = values});
      const std::array cost{node % 4 == 0 ? gap : 1.0F};
      builder.AddEdge({.source = node,
                       .target = (node + 2) % kNodes,
                       .features = std::array{FeatureValue::Numbers(0, cost)}});
      builder.AddToSplit(node < kNodes / 2 ? "train" : "test", Ids{node});
    }
    builder.Finish();
    return folder;
  }
};

TEST(MissingNumbers, AreZerosInTrainingAndInPredictions) {
  for (const FeatureKind kind : {FeatureKind::kDense, FeatureKind::kSparse}) {
    Survey survey;
    survey.features.kind = kind;
    const fs::path gaps = survey.Store();
    survey.gap = 0;
    survey.features.missing = false;
    const fs::path zeros = survey.Store();
    const fs::path run = Trained(gaps);
    EXPECT_TRUE(SamePredictions(Predicted(run, gaps), Predicted(Trained(zeros), zeros)));
    EXPECT_EQ(Result({"eval", run, gaps})["loss"], Result({"eval", run, zeros})["loss"]);
  }
}

TEST(MissingNumbers, AreZerosInTheScalingOfTheModel) {
  const fs::path scaled = Survey().Scaled().Store();
  const fs::path run = Trained(scaled);
  EXPECT_TRUE(SamePredictions(Predicted(run, Survey().Store()), Predicted(run, scaled)));
}

TEST(ColumnKinds, TrainingSaysWhatItFillsAndWhatItLeavesOut) {
  const std::string output = Gannet({"train", Survey().Store(), "--epochs", "1"}).output;
  EXPECT_THAT(output, HasSubstr("missing numbers in the features are read as 0\n"));
  EXPECT_THAT(output, HasSubstr("missing numbers in the edge features are read as 0\n"));
  EXPECT_THAT(output, HasSubstr("leaves out these columns of the nodes: plan (category)\n"));
}

TEST(ColumnKinds, WhatNoBuiltInModelFitsIsRefused) {
  Survey typed;
  typed.features.name = "user:features";
  typed.features.types = {0};
  const std::vector<std::pair<std::string, Survey>> cases{
      {"features of their own (user:features)", typed},
      {"label is a number", {.label = {.name = "label", .dtype = DType::kFloat64}}},
      {"only this graph's edges have labels", {.labels_on_edges = true}}};
  const fs::path run = Trained(Survey().Store());
  for (const auto& [text, survey] : cases) {
    const fs::path graph = survey.Store();
    EXPECT_TRUE(Refuses(1, text, {"train", graph}));
    EXPECT_TRUE(Refuses(1, text, {"eval", run, graph}));
  }
}

}  // namespace
}  // namespace gannet::test
