// A run on a graph other than the one that it was trained on.

#include <numeric>
#include <set>

#include "base/random.h"
#include "tests/training/support.h"

namespace gannet::test {
namespace {

// 600 nodes on a ring, with 32 random features and random labels, which a model can only memorise.
struct Noise {
  static constexpr int kNodes = 600;
  int corrected = 0;   // So many nodes have the next class.
  std::string prefix;  // Of each id.
  bool masks = false;  // Nodes below 400 train, and those from 300 on test.

  fs::path Import(const Arguments& flags = {}) const {
    std::string nodes = "id,label";
    for (int column = 0; column < 32; ++column) nodes += Text(",x", column);
    nodes += masks ? ",train_mask,test_mask\n" : "\n";
    std::string edges = "source,target\n";
    for (int node = 0; node < kNodes; ++node) {
      const internal::Stream random(node);
      nodes += Text(prefix, node, ",c", (random.Bits(99) + (node < corrected ? 1 : 0)) % 4);
      for (int column = 0; column < 32; ++column)
        nodes += Text(",", 4 * random.Uniform(column) - 2);
      nodes += masks ? Text(",", node < 400, ",", node >= 300, "\n") : "\n";
      edges += Text(prefix, node, ",", prefix, (node + 1) % kNodes, "\n");
    }
    return Imported(
        Arguments{"--edges", CsvFile(edges), "--nodes", CsvFile(nodes), "--undirected"} + flags);
  }
};

fs::path Memorised(const fs::path& graph) {
  fs::path run = NewPath();
  EXPECT_GT(Result({"train", graph, "-o", run, "--epochs", "150"})["train_accuracy"], 0.95);
  return run;
}

TEST(OtherGraph, NoTestFigureCountsANodeThatTheRunTrainedOn) {
  for (const char* prefix : {"", "n"}) {
    const Arguments ratios{"--split-ratios",
                           "0.6,0,0.4"};  // Without validation it keeps the last epoch.
    const fs::path first = Noise{.prefix = prefix}.Import(ratios);
    const fs::path run = Memorised(first);
    const fs::path second =
        Noise{.corrected = 2, .prefix = prefix}.Import(ratios + Arguments{"--seed", "1"});

    const Array<NodeId> trained = Graph::Open(first).Nodes("train");
    const auto unseen = std::ranges::count_if(Graph::Open(second).Nodes("test"), [&](NodeId node) {
      return !std::ranges::binary_search(trained, node);
    });
    const Json result = Result({"eval", run, second});
    EXPECT_EQ(result["nodes"], unseen);
    EXPECT_LT(result["accuracy"], 0.42);  // Chance is 0.25, with a deviation of 0.045.
    EXPECT_EQ(Result({"eval", run, second, "--split", "all"})["nodes"],
              Noise::kNodes - trained.size());
  }
}

TEST(OtherGraph, SplitsThatOverlapAreScoredOnTheRest) {
  const fs::path graph = Noise{.masks = true}.Import();
  const fs::path run = Memorised(graph);
  const Json result = Result({"eval", run, graph});
  EXPECT_EQ(result["nodes"], 200);
  EXPECT_LT(result["accuracy"], 0.38);
  EXPECT_EQ(Result({"train", graph, "-o", run, "--resume"})["test_accuracy"], result["accuracy"]);
}

TEST(OtherGraph, ResumingNeedsTheSameContentInAnySharding) {
  const fs::path graph = Noise{}.Import();
  const fs::path run = Trained(graph);
  const Arguments resume{"-o", run, "--resume", "--epochs", "32"};
  for (const fs::path& other : {Noise{}.Import({"--seed", "1"}), Noise{.corrected = 1}.Import()}) {
    EXPECT_TRUE(Refuses(1, "trained on a graph with other", Arguments{"train", other} + resume));
  }
  EXPECT_EQ(Result(Arguments{"train", Imported({graph, "--shards", "3"})} + resume)["epochs"], 32);
}

TEST(OtherGraph, ColumnsAreFoundByName) {
  const auto import = [](const fs::path& nodes, const Arguments& flags) {
    return Imported(
        Arguments{"--edges", Case("column-order/edges.csv"), "--nodes", nodes, "--undirected"} +
        flags);
  };
  const fs::path graph = import(Case("column-order/nodes.csv"), {});
  const fs::path run = Trained(graph);
  const fs::path later = import(Case("column-order/later.csv"), {});
  EXPECT_EQ(Result({"eval", run, later})["accuracy"], 1.0);
  EXPECT_TRUE(SamePredictions(Predicted(run, later), Predicted(run, graph)));

  std::string renamed = Read(Case("column-order/nodes.csv"));
  renamed.replace(renamed.find("sent"), 4, "paid");
  EXPECT_TRUE(Refuses(1, "needs the column \"sent\"", {"eval", run, import(CsvFile(renamed), {})}));
}

TEST(OtherGraph, AnyOrderOfColumnsAndAnyExtraOnesGiveTheSamePredictions) {
  // Column c of node n, of which `share` are not zero. Edges have two columns too.
  const auto import = [](const std::vector<int>& columns, double share, const char* scaling) {
    std::string nodes = "id,label";
    for (const int column : columns) nodes += Text(",x", column);
    std::string edges = columns[0] == 0 ? "source,target,a,b" : "source,target,b,c,a";
    for (int node = 0; node < 60; ++node) {
      nodes += Text("\n", node, ",c", node % 2);
      for (const int column : columns) {
        const double value = internal::Stream(node).Uniform(column);
        nodes += Text(",", value < share ? 1 + column * value : 0);
      }
      edges += Text("\n", node / 2, ",", (node * 7 + 1) % 60, ",");
      edges += columns[0] == 0 ? Text(node % 5, ".5,", node % 3, ".5")
                               : Text(node % 3, ".5,9.5,", node % 5, ".5");
    }
    return Imported({"--edges", CsvFile(edges), "--nodes", CsvFile(nodes), "--normalize", scaling});
  };
  std::vector<int> columns(40);
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<int> shuffled(45);
  for (int i = 0; i < 45; ++i) shuffled[i] = (7 * i + 3) % 45;
  std::set<FeatureKind> kinds;
  for (const double share : {0.05, 1.0}) {
    for (const char* scaling : {"none", "row", "column"}) {
      const fs::path graph = import(columns, share, scaling);
      kinds.insert(Graph::Open(graph).NodeFeatureInfo("features").kind);
      EXPECT_EQ(Graph::Open(graph).EdgeFeatureInfo("features").width, 2);
      const fs::path run = Trained(graph);
      EXPECT_TRUE(
          SamePredictions(Predicted(run, import(shuffled, share, scaling)), Predicted(run, graph)))
          << share << " " << scaling;
    }
  }
  EXPECT_THAT(kinds, ElementsAre(FeatureKind::kDense, FeatureKind::kSparse));
}

TEST(OtherGraph, AnotherDirectionOfEdgesIsRefused) {
  const auto import = [](const fs::path& edges, const Arguments& flags) {
    return Imported(Arguments{"--edges", edges, "--nodes", Case("forgotten-reverse/nodes.csv")} +
                    flags);
  };
  const fs::path edges = Case("forgotten-reverse/edges.csv");
  const fs::path undirected = import(edges, {"--undirected"});
  const fs::path directed = import(edges, {});
  const auto refused = [](const fs::path& run, const fs::path& graph, const std::string& advice) {
    return Refuses(1, advice, {"predict", run, graph, "-o", NewPath()});
  };
  EXPECT_TRUE(refused(Trained(undirected), directed, "with --undirected"));

  const fs::path run = Trained(directed);
  const fs::path swapped = CsvFile(Read(edges).replace(0, 13, "target,source"));
  EXPECT_TRUE(refused(run, undirected, "without --undirected"));
  EXPECT_TRUE(refused(run, import(edges, {"--reverse"}), "without --reverse"));
  EXPECT_TRUE(refused(run, import(swapped, {}), "with --reverse"));
  EXPECT_TRUE(SamePredictions(Predicted(run, import(swapped, {"--reverse", "--seed", "1"})),
                              Predicted(run, directed)));
}

TEST(OtherGraph, StructuralFeaturesServeOnlyAGraphThatKeepsItsNodes) {
  const auto import = [](const fs::path& edges, const fs::path& labels) {
    return Imported({"--edges", edges, "--nodes", labels, "--undirected"});
  };
  const fs::path edges = Case("featureless-new-graph/comm-edges.csv");
  const fs::path labels = Case("featureless-new-graph/comm-labels.csv");
  const fs::path run = Trained(import(edges, labels));
  EXPECT_TRUE(Refuses(1, "structural features",
                      {"eval", run,
                       import(Case("featureless-new-graph/renamed-edges.csv"),
                              Case("featureless-new-graph/renamed-labels.csv"))}));

  // A name turns every id into a name.
  const fs::path with_guest = import(edges, CsvFile(Read(labels) + "guest,c0\n"));
  EXPECT_GT(Result({"eval", run, with_guest})["accuracy"], 0.95);

  // The same ids, for other nodes.
  std::string shuffled = "source,target\n";
  const Graph graph = Graph::Open(import(edges, labels));
  const internal::Permutation order(internal::Stream(1), 600);
  for (const NodeId node : graph.Nodes()) {
    for (const NodeId target : graph.Neighbors(Ids{node}).targets) {
      shuffled += Text(order[node], ",", order[target], "\n");
    }
  }
  EXPECT_TRUE(Refuses(1, "structural features", {"eval", run, import(CsvFile(shuffled), labels)}));
}

// The advice of docs/predict.md. On a path of nodes, the first is new.
TEST(OtherGraph, AsManyHopsAsLayersGiveTheScoresOfTheWholeGraph) {
  const auto path = [](int length) {
    std::string nodes = "id,x,y,label\n";
    std::string edges = "source,target\n";
    for (int node = 0; node < length; ++node) {
      nodes += Text(node, ",", node % 3, ".5,", node % 7, ".5,c", node % 2, "\n");
      if (node > 0) edges += Text(node - 1, ",", node, "\n");
    }
    return Imported({"--edges", CsvFile(edges), "--nodes", CsvFile(nodes), "--undirected"});
  };
  const fs::path whole = path(40);
  for (const auto& [recipe, model, hops] : {std::tuple{"small", "gat", 2},
                                            {"small", "sage", 2},
                                            {"small", "gcn", 3},
                                            {"auto", "gat", 3}}) {
    const fs::path run = Trained(whole, {"--recipe", recipe, "--model", model, "--layers", "2"});
    const auto share = [&](const fs::path& graph) -> double {
      return JsonLines(Predicted(run, graph)).at(0)["probabilities"]["c0"];
    };
    EXPECT_NEAR(share(path(hops + 1)), share(whole), 1e-6) << model;
    EXPECT_GT(std::abs(share(path(hops)) - share(whole)), 1e-5) << model;
  }
}

}  // namespace
}  // namespace gannet::test
