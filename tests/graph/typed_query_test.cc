// Reading a graph whose types have names and whose columns have kinds and gaps.

#include <limits>

#include "base/json.h"
#include "gannet/gat_query.h"
#include "gannet/subgraph.h"
#include "tests/support/programs.h"

namespace gannet::test {
namespace {

using testing::IsNan;

constexpr float kGap = std::numeric_limits<float>::quiet_NaN();
constexpr TypeId kFilm = 0;
constexpr TypeId kUser = 1;
constexpr TypeId kRated = 0;
constexpr TypeId kFollows = 1;

FeatureInfo StringColumn(const std::string& name, ColumnKind kind, TypeId type) {
  return {.name = name,
          .kind = FeatureKind::kString,
          .columns = {{name.substr(name.find(':') + 1), 1, kind}},
          .types = {type}};
}

BuildOptions CinemaSchema() {
  return {.shards = 2,
          .node_features = {{.name = "film:features",
                             .width = 3,
                             .columns = {{"age"}, {"place", 2}},
                             .types = {kFilm}},
                            StringColumn("film:tags", ColumnKind::kSet, kFilm),
                            {.name = "user:features",
                             .width = 2,
                             .columns = {{"spend"}, {"age"}},
                             .missing = true,
                             .types = {kUser}},
                            StringColumn("user:plan", ColumnKind::kCategory, kUser),
                            {.name = "user:joined",
                             .dtype = DType::kInt64,
                             .columns = {{"joined", 1, ColumnKind::kTime}},
                             .types = {kUser}},
                            {.name = "label", .dtype = DType::kInt32, .classes = {"bad", "good"}}},
          .edge_features = {{.name = "rated:features",
                             .columns = {{"stars"}},
                             .missing = true,
                             .types = {kRated}},
                            {.name = "label", .dtype = DType::kInt32, .classes = {"no", "yes"}}},
          .node_type_names = {"film", "user"},
          .edge_type_names = {"rated", "0"},
          .edge_type_ends = {{kUser, kFilm}, {kUser, kUser}}};
}

// user:1 rated film:1 and follows user:2, who rated film:1 without stars. The stored ids are 0 for
// the film, and 1 and 2 for the users. The relation of following is named "0".
fs::path Cinema() {
  fs::path folder = NewPath();
  GraphBuilder builder(folder, CinemaSchema());
  const NodeId film = builder.Id("film:1");
  const NodeId first = builder.Id("user:1");
  const NodeId second = builder.Id("user:2");
  const std::array one{1};
  builder.AddNode(
      {film, kFilm, 1,
       std::array{FeatureValue::Numbers(0, std::array{9.0F, 0.5F, 0.0F}),
                  FeatureValue::String(1, R"(drama|a\|b\\)"), FeatureValue::Numbers(5, one)}});
  builder.AddNode(
      {first, kUser, 1,
       std::array{FeatureValue::Numbers(2, std::array{0.1F, 30.0F}), FeatureValue::String(3, "pro"),
                  FeatureValue::Numbers(4, std::array{1700000000})}});
  builder.AddNode({second, kUser, 1, std::array{FeatureValue::Numbers(2, std::array{2.0F, kGap})}});
  builder.AddEdge({.source = first,
                   .target = film,
                   .type = kRated,
                   .features = std::array{FeatureValue::Numbers(0, std::array{4.5F}),
                                          FeatureValue::Numbers(1, one)}});
  builder.AddEdge({second, film, kRated});
  builder.AddEdge({first, second, kFollows});
  builder.Finish();
  return folder;
}

// Compares what `gannet query GRAPH WORDS` prints, embedded and served, with the JSON.
void ExpectCinemaAnswers(const std::vector<std::pair<std::string, std::string>>& cases) {
  const std::string folder = Cinema();
  const ServerProcess server(folder, "0,1");
  for (const auto& [words, json] : cases) {
    for (const std::string& graph : {folder, "grpc://" + server.address}) {
      Arguments arguments{"query", graph};
      std::istringstream stream(words);
      for (std::string word; stream >> word;) arguments.push_back(word);
      EXPECT_EQ(Gannet(arguments).output, internal::Json::parse(json).dump() + "\n") << words;
    }
  }
}

TEST(TypeNames, ANameOutranksANumber) {
  const Graph graph = Graph::Open(Cinema());
  EXPECT_EQ(graph.NodeType("user"), kUser);
  EXPECT_EQ(graph.NodeType("0"), kFilm);
  EXPECT_EQ(graph.EdgeType("rated"), kRated);
  EXPECT_EQ(graph.EdgeType("user:rated:film"), kRated);
  EXPECT_EQ(graph.EdgeType("0"), kFollows);
  EXPECT_EQ(graph.EdgeType("7"), 7);
  EXPECT_TRUE(
      Fails(ErrorCode::kNotFound,
            "no edge type \"film:rated:user\"; it has rated (user:rated:film), 0 (user:0:user)",
            [&] { graph.EdgeType("film:rated:user"); }));
  EXPECT_TRUE(Fails(ErrorCode::kNotFound, "it has film, user", [&] { graph.NodeType("rated"); }));
  EXPECT_TRUE(
      Fails(ErrorCode::kNotFound, "only numbers: 3", [&] { Make({{1, 2, 3}}).EdgeType("rated"); }));
}

TEST(TypeNames, WorkInEveryQuery) {
  const Graph graph = Graph::Open(Cinema());
  const Ids user{1};
  const EdgeFilter rated{.types = {"rated"}};
  EXPECT_THAT(graph.Degrees(user, rated), ElementsAre(1));
  EXPECT_THAT(graph.Neighbors(user, rated).targets, ElementsAre(0));
  EXPECT_THAT(graph.Neighbors(user, {.types = {"0"}}).targets, ElementsAre(2));
  EXPECT_THAT(graph.Neighbors(user, {.types = {kFollows, "rated"}}).targets, ElementsAre(0, 2));
  EXPECT_THAT(graph.RandomWalks(user, {.filter = rated}).nodes, ElementsAre(1, 0));
  EXPECT_THAT(
      graph.SampleNeighbors(user, {.strategy = Strategy::kPageRank, .filter = rated}).targets,
      ElementsAre(1, 0));
  EXPECT_THAT(graph.SampleNodes({.count = 2, .types = {"film"}}), ElementsAre(0, 0));
  EXPECT_THAT(graph.SampleEdges({.count = 1, .types = {"0"}}).targets, ElementsAre(2));
  EXPECT_THAT(SubGraph(graph, user, {.edge_types = {"rated"}}).nodes, ElementsAre(0, 1));
  EXPECT_THAT(SampleBlocks(graph, user, {.fanouts = {5}, .filter = rated}).nodes,
              ElementsAre(1, 0));
  const GATQuery query(graph, {.features = std::nullopt, .edge_types = {"rated"}});
  EXPECT_THAT(query(user).nodes, ElementsAre(1, 0));
  EXPECT_TRUE(Fails(ErrorCode::kNotFound, "no edge type \"liked\"",
                    [&] { GATQuery(graph, {.features = std::nullopt, .edge_types = {"liked"}}); }));
}

TEST(TypeList, IsStillAVectorOfNumbers) {
  const std::vector<TypeId> numbers{0, 2};
  EdgeFilter filter{.types = {0}};
  filter.types.push_back(2);
  EXPECT_EQ(filter.types, numbers);
  filter.types = numbers;
  EXPECT_EQ(filter.types, TypeList({0, 2}));
  filter.types = {};
  EXPECT_TRUE(filter.types.empty());
  filter.types = std::vector<std::string>{"rated"};
  EXPECT_EQ(filter.types, TypeList{"rated"});
  EXPECT_NE(filter.types, TypeList{"liked"});

  const std::vector<TypeId>& without_names = filter.types;
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "an edge type must be",
                    [&] { Make({{1, 2}}).Neighbors(Ids{1}, {.types = without_names}); }));
}

TEST(TypeNames, ANodeMayBeNamedWithTheOnlyType) {
  using Names = std::vector<std::string>;
  const auto stored = [](const Names& names) {
    const fs::path folder = NewPath();
    GraphBuilder builder(folder, {.node_type_names = {"user"}});
    if (names.empty()) builder.AddNode({7});
    for (const std::string& name : names) builder.AddNode({builder.Id(name)});
    builder.Finish();
    return Graph::Open(folder);
  };
  EXPECT_THAT(stored({}).Ids(Names{"user:7", "7"}), ElementsAre(7, 7));
  EXPECT_TRUE(Fails(ErrorCode::kNotFound, "\"item:7\"", [&] { stored({}).Ids(Names{"item:7"}); }));
  EXPECT_THAT(stored({"a", "b", "user:a"}).Ids(Names{"user:a", "user:b"}), ElementsAre(2, 1));
  EXPECT_TRUE(
      Fails(ErrorCode::kNotFound, "with its type", [&] { Graph::Open(Cinema()).Ids(Names{"1"}); }));
}

TEST(TypedQuery, TakesAndPrintsTheNamesOfTypes) {
  ExpectCinemaAnswers(
      {{"types --nodes user:1,film:1",
        R"({"types": [1, 0], "type_names": ["user", "film"], "weights": [1.0, 1.0]})"},
       {"neighbors --nodes user:1 --edge-types user:rated:film --with types",
        R"({"neighbors": [["film:1"]], "types": [[0]], "type_names": [["rated"]]})"},
       {"degrees --nodes user:1,user:2 --edge-types 0", R"({"degrees": [1, 0]})"},
       {"blocks --nodes user:1 --fanouts 5 --edge-types rated --with types",
        R"({"nodes": ["user:1", "film:1"], "seeds": [0],
            "blocks": [{"columns": [[1]], "types": [[0]], "type_names": [["rated"]]}]})"},
       {"sample-nodes --count 1 --types film", R"({"nodes": ["film:1"]})"},
       {"sample-edges --count 1 --types 0",
        R"({"edges": [["user:1", "user:2"]], "types": [1], "type_names": ["0"]})"}});
  EXPECT_TRUE(Refuses(1, "no node type \"actor\"; it has film, user",
                      {"query", Cinema(), "sample-nodes", "--count", "1", "--types", "actor"}));
}

TEST(TypedQuery, PrintsColumnsByName) {
  ExpectCinemaAnswers(
      {{"features --nodes user:1,film:1,user:2",
        R"({"features": [[0.1, 30.0], [9.0, 0.5, 0.0], [2.0, null]],
            "columns": {"film": ["age", "place"], "user": ["spend", "age"]},
            "column_widths": {"film": [1, 2], "user": [1, 1]},
            "other_columns": ["tags", "plan", "joined"]})"},
       {"features --nodes user:1,film:1 --features user:features",
        R"({"features": [[0.1, 30.0], null], "columns": ["spend", "age"]})"},
       {"features --nodes user:1,film:1,user:2 --features age",
        R"({"features": [[30.0], [9.0], [null]], "columns": {"film": ["age"], "user": ["age"]}})"},
       {"features --nodes film:1 --features film:place --sparse",
        R"({"features": [[[0, 0.5]]], "columns": ["place"], "column_widths": [2]})"},
       {"features --nodes user:1,user:2 --features user:plan,user:joined",
        R"({"features": {"user:plan": ["pro", null], "user:joined": [[1700000000], [null]]},
            "columns": {"user:plan": ["plan"], "user:joined": ["joined"]}})"},
       {"features --nodes film:1,user:1 --features label",
        R"({"features": [[1], [-1]], "class_names": ["good", null]})"},
       {"features --nodes film:1,user:2 --all",
        R"({"rows": [{"age": 9.0, "place": [0.5, 0.0], "tags": ["drama", "a|b\\"], "label": "good"},
                     {"spend": 2.0, "age": null, "plan": null, "joined": null, "label": null}]})"},
       {"neighbors --nodes user:1,user:2 --edge-features stars,label",
        R"({"neighbors": [["film:1", "user:2"], ["film:1"]],
            "edge_features": {"stars": [[[4.5], null], [[null]]], "label": [[[1], [-1]], [[-1]]]},
            "edge_columns": {"stars": {"rated": ["stars"]}},
            "edge_class_names": {"label": [["yes", null], [null]]}})"}});
  EXPECT_TRUE(Refuses(1, "with the columns age, place, tags, spend",
                      {"query", Cinema(), "features", "--nodes", "user:1", "--features", "agee"}));
}

TEST(GATQuery, ReadsAMissingNumberAsAskedFor) {
  const Graph graph = Graph::Open(Cinema());
  const auto batch = [&](GATQueryOptions options) {
    options.features = "user:features";
    options.edge_features = "rated:features";
    options.hops = 1;
    return GATQuery(graph, options)(Ids{2});
  };
  const auto first_row = [](const Batch& got) { return Vector(std::span(got.features).first(2)); };
  EXPECT_THAT(batch({}).features, ElementsAre(2, 0, 0, 0));
  EXPECT_THAT(batch({}).blocks[0].features[0], ElementsAre(0));
  EXPECT_THAT(first_row(batch({.missing_value = -1})), ElementsAre(2, -1));
  EXPECT_THAT(batch({.missing_value = -1}).blocks[0].features[0], ElementsAre(-1));
  EXPECT_THAT(first_row(batch({.missing_value = kGap})), ElementsAre(2, IsNan()));
  const Batch sparse = batch({.feature_form = FeatureForm::kSparse, .missing_value = -1});
  EXPECT_THAT(Vector(sparse.sparse_features->Values<float>().first(2)), ElementsAre(2, -1));
}

TEST(GATQuery, GivesALabelThatIsANumber) {
  const fs::path folder = NewPath();
  GraphBuilder builder(
      folder, {.node_features = {{.name = "label", .dtype = DType::kFloat64, .missing = true}}});
  builder.AddNode({.id = 0, .features = std::array{FeatureValue::Numbers(0, std::array{2.75})}});
  builder.AddNode({.id = 1, .features = std::array{FeatureValue::Numbers(0, std::array{3.0})}});
  builder.AddNode({.id = 2});
  builder.Finish();
  const GATQuery query(Graph::Open(folder),
                       {.features = std::nullopt, .capacity = Capacity{.seeds = 4, .nodes = 4}});
  const Batch batch = query(Ids{0, 1, 2});
  EXPECT_THAT(batch.label_values, ElementsAre(2.75, 3, IsNan(), IsNan()));
  EXPECT_THAT(batch.labels, ElementsAre(-1, 3, -1, -1));
  EXPECT_THAT(query(Ids{}).label_values, ElementsAre(IsNan(), IsNan(), IsNan(), IsNan()));

  const Batch classes = GATQuery(Graph::Open(Cinema()), {.features = std::nullopt})(Ids{0});
  EXPECT_THAT(classes.labels, ElementsAre(1));
  EXPECT_THAT(classes.label_values, IsEmpty());
}

}  // namespace
}  // namespace gannet::test
