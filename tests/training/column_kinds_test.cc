// Training on a graph with gaps, and with more than a plain recipe can use.

#include <limits>

#include "tests/training/support.h"

namespace gannet::test {
namespace {

// 60 nodes on a ring. The first number shows the class, and every third second number is a gap.
struct Survey {
  FeatureInfo features{.name = "features", .width = 2, .columns = {{"a"}, {"b"}}, .missing = true};
  FeatureInfo label{.name = "label", .dtype = DType::kInt32, .classes = {"no", "yes"}};
  float gap = std::numeric_limits<float>::quiet_NaN();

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
    options.node_features.push_back(label);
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
      values.push_back(FeatureValue::Numbers(3, answer));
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

TEST(MissingNumbers, AreZerosForAPlainRecipe) {
  const Arguments small{"--recipe", "small"};
  for (const FeatureKind kind : {FeatureKind::kDense, FeatureKind::kSparse}) {
    Survey survey;
    survey.features.kind = kind;
    const fs::path gaps = survey.Store();
    survey.gap = 0;
    survey.features.missing = false;
    const fs::path zeros = survey.Store();
    const fs::path run = Trained(gaps, small);
    EXPECT_TRUE(SamePredictions(Predicted(run, gaps), Predicted(Trained(zeros, small), zeros)));
    EXPECT_EQ(Result({"eval", run, gaps})["loss"], Result({"eval", run, zeros})["loss"]);
  }
}

TEST(MissingNumbers, AreFilledInTheScalingOfTheModel) {
  const fs::path scaled = Survey().Scaled().Store();
  for (const char* recipe : {"small", "auto"}) {
    const fs::path run = Trained(scaled, {"--recipe", recipe});
    EXPECT_TRUE(SamePredictions(Predicted(run, Survey().Store()), Predicted(run, scaled)));
  }
}

TEST(ColumnKinds, TrainingSaysWhatItFillsAndWhatItLeavesOut) {
  const std::string output =
      Gannet({"train", Survey().Store(), "--recipe", "small", "--epochs", "1"}).output;
  EXPECT_THAT(output, HasSubstr("missing numbers in the features are read as 0\n"));
  EXPECT_THAT(output, HasSubstr("missing numbers in the edge features are read as 0\n"));
  EXPECT_THAT(output, HasSubstr("leaves out these columns of the nodes: plan (category)\n"));
}

TEST(ColumnKinds, APlainRecipeRefusesTypesWithColumnsOfTheirOwn) {
  Survey typed;
  typed.features.name = "user:features";
  typed.features.types = {0};
  EXPECT_TRUE(Refuses(1, "use the recipe auto", {"train", typed.Store(), "--recipe", "small"}));
}

}  // namespace
}  // namespace gannet::test
