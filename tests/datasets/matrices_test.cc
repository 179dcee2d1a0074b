// Matrices as text, and features in sparse forms.

#include "base/fail.h"
#include "tests/datasets/importing.h"

namespace gannet::test {
namespace {

using internal::SparseForm;

std::string MatrixMarket(const char* kind, const char* lines) {
  return internal::Text("%%MatrixMarket matrix coordinate ", kind, "\n% A comment.\n\n", lines);
}

std::string NodesAndEdges(const Imported& imported) {
  return internal::Text(imported.graph.info().nodes, " ", imported.graph.info().edges);
}

TEST(MatrixMarket, ASymmetricMatrixHasItsDeclaredNodesAndBothDirections) {
  const std::string pattern = MatrixMarket("pattern symmetric", "5 5 3\n2 1\n3 1\n4 3\n");
  for (const std::string& text :
       {pattern, pattern.substr(1), Gzipped(pattern),
        MatrixMarket("Real Symmetric", "5 5 3\n2 1 0.5\n3 1 2\n4 3 1e0\n")}) {
    const Imported imported = ImportFile("m.mtx", text);
    EXPECT_EQ(NodesAndEdges(imported), "5 6");
    EXPECT_THAT(imported.graph.Nodes(), ElementsAre(1, 2, 3, 4, 5));
    EXPECT_THAT(imported.NeighborsOf("1"), ElementsAre("2", "3"));
  }
}

TEST(MatrixMarket, AValueIsAWeightEvenIfItLooksLikeATime) {
  const Imported imported =
      ImportFile("m.mtx", MatrixMarket("integer general", "2 2 1\n1 2 1600000000\n"));
  EXPECT_THAT(imported.graph.Neighbors(Ids{1, 2}, {}, {.weights = true}).weights,
              ElementsAre(1.6e9));
}

TEST(MatrixMarket, AFileThatBreaksItsDeclarationIsRefused) {
  const auto refused = [](const char* kind, const char* lines, const Names& parts) {
    return Refused({{"edges", MatrixMarket(kind, lines)}}, parts);
  };
  EXPECT_TRUE(refused("pattern general", "3 3 2\n1 2\n", {"line 4", "2 entries", "has 1"}));
  EXPECT_TRUE(refused("pattern general", "3 3 1\n1 2\n2 3\n", {"1 entry", "has 2"}));
  EXPECT_TRUE(refused("pattern general", "3 3 2\n1 2\n0 1\n", {"line 6", "from 1 to 3"}));
  EXPECT_TRUE(refused("pattern general", "1 2\n", {"line 4", "rows, columns and entries"}));
  EXPECT_TRUE(refused("real general", "3 3 1\n1 2\n", {"2 numbers"}));
  EXPECT_TRUE(refused("complex general", "3 3 1\n1 2 1 1\n", {"complex"}));
  EXPECT_TRUE(refused("real skew-symmetric", "3 3 1\n2 1 1\n", {"skew-symmetric"}));
  EXPECT_TRUE(refused("pattern symmetric", "3 2 1\n2 1\n", {"not square"}));
  EXPECT_TRUE(refused("pattern general", "4000000000 4000000000 1\n1 2\n", {"--max-unpacked"}));
  EXPECT_TRUE(
      Refused({{"edges", "%%MatrixMarket matrix array real general\n1 1\n2\n"}}, {"array"}));
}

TEST(MatrixMarket, TheFirstRowOfFeaturesIsNodeOne) {
  // Node 3 has no edge, so nothing else would show that the rows were shifted.
  const std::string edges = MatrixMarket("pattern general", "3 3 1\n1 2\n");
  for (const std::string& features :
       {MatrixMarket("real general", "3 2 3\n3 1 4\n1 2 0.25\n1 2 0.25\n"),
        std::string("0.0,0.5\n0.0,0\n4.0,0\n")}) {
    const Imported imported = ImportTables({{"edges", edges}, {"features", features}});
    EXPECT_THAT(imported.Features({"1", "2", "3"}), ElementsAre(0, 0.5, 0, 0, 4, 0));
  }
}

TEST(Konect, TheFirstLinesAreObeyed) {
  EXPECT_EQ(NodesAndEdges(ImportFile("out.a", "% sym unweighted\n% 3 4 4\n1 2\n2 3\n1 3\n")),
            "4 6");
  const Imported timed = ImportFile("out.a", "% asym positive\n1\t2\t3\t10\n2 3 1 20\n");
  EXPECT_EQ(NodesAndEdges(timed), "3 2");
  EXPECT_THAT(timed.summary, HasSubstr("weight: \"weight\"; time: \"time\""));
  EXPECT_THAT(ImportFile("out.a", "% asym signed\n1 2 -1\n2 3 1\n").summary,
              HasSubstr("features: \"sign\""));
  EXPECT_TRUE(Refused({{"edges", "% sym unweighted\n% 3 3 3\n1 2\n"}}, {"3 entries"}));
  EXPECT_TRUE(Refused({{"edges", "% sym dynamic\n1 2 1 5\n1 2 -1 6\n"}}, {"removes"}));
}

TEST(Konect, RowsAndColumnsOfABipartiteGraphAreTwoTypes) {
  for (const std::string& text : {std::string("% bip unweighted\n% 2 3 2\n1 1\n3 1\n"),
                                  MatrixMarket("pattern general", "3 2 2\n1 1\n3 1\n")}) {
    const Imported imported = ImportFile("matrix", text);
    EXPECT_EQ(NodesAndEdges(imported), "5 2");
    EXPECT_THAT(imported.NeighborsOf("row:1"), ElementsAre("column:1"));
  }
}

TEST(AdjacencyText, ALabelledMatrixIsRead) {
  const Imported imported =
      ImportFile("adj.csv", ",0,1,2,3\n0,0,1,1,0\n1,1,0,1,0\n2,1,1,0,1\n3,0,0,1,0\n");
  EXPECT_EQ(NodesAndEdges(imported), "4 8");
  EXPECT_THAT(imported.NeighborsOf("2"), ElementsAre("0", "1", "3"));
  for (const char* text : {"name;a;b;c\nb;0;0;0\na;;2,5;0\nc;0;0;0\n",
                           "\"a\" \"b\" \"c\"\n\"a\" 0 2.5 0\n\"b\" 0 0 0\n\"c\" 0 0 0\n"}) {
    const Imported named = ImportFile("adj.csv", text);
    EXPECT_EQ(NodesAndEdges(named), "3 1");
    EXPECT_THAT(named.graph.Neighbors(named.graph.Ids(Names{"a"}), {}, {.weights = true}).weights,
                ElementsAre(2.5));
  }
  EXPECT_TRUE(Refused({{"edges", ",a,b,c\na,0,1,0\nb,1,0,0\n"}}, {"\"c\", but no row"}));
  EXPECT_TRUE(Refused({{"edges", ",a,b,c\na,0,1,0\nb,1,0,0\nd,0,0,0\n"}}, {"line 4", "\"d\""}));
}

TEST(AdjacencyText, AMatrixWithoutIdsIsNoEdgeList) {
  for (const char* text : {"0,1,1\n1,0,1\n1,1,0\n", "a,b,c\n0,1,1\n1,0,1\n1,1,0\n",
                           "0 2 3\n2 0 5\n3 5 0\n", ",x,y,z\nu,0,1,1\nv,1,0,0\nw,1,1,1\n"}) {
    EXPECT_TRUE(Refused({{"edges", text}}, {"adjacency matrix", "--source-column"})) << text;
  }
  EXPECT_EQ(NodesAndEdges(ImportTables({{"edges", "0,1,2\n1,2,3\n2,0,1\n"}})), "3 3");
}

Imported ImportSparse(const std::string& features, SparseForm form = SparseForm::kDetect) {
  return ImportTables({{"edges", "0,1\n1,2\n"}, {"features", features}}, {.sparse_features = form});
}

TEST(SparseFeatures, EveryFormGivesTheSameRows) {
  for (const auto& [text, form] : std::vector<std::pair<const char*, SparseForm>>{
           {"node_id,feature_id,value\n0,2,1\n2,1,1.0\n1,0,1\n0,1,1\n", SparseForm::kDetect},
           {"feature_id,id\n2,0\n1,2\n0,1\n1,0\n", SparseForm::kDetect},
           {"0 2 1\n2 1 1\n1 0 1\n0 1 1\n", SparseForm::kTriplets},
           {"node_id\tfeature\n0\t1,2\n1\t0\n2\t1,1\n", SparseForm::kIndexLists},
           {"id,words\n0,1:1 2:1\n1,0:1\n2,1:1.0\n", SparseForm::kDetect},
           {R"({"0": [2, 1], "1": [0], "2": [1]})", SparseForm::kDetect},
           {R"({"0": {"2": 1, "1": 1}, "1": {"0": 1}, "2": {"1": 1.0}})", SparseForm::kDetect},
           {R"({"0": [0, 1, 1], "1": [1, 0, 0], "2": [0, 1, 0]})", SparseForm::kNone}}) {
    EXPECT_THAT(ImportSparse(text, form).Features({"0", "1", "2"}),
                ElementsAre(0, 1, 1, 1, 0, 0, 0, 1, 0))
        << text;
  }
}

TEST(SparseFeatures, ANodeThatIsNotMentionedHasZeros) {
  const std::string triplets = "node_id,feature_id,value\n2,1,0.5\n";
  EXPECT_THAT(ImportSparse(triplets).Features({"0", "2"}), ElementsAre(0, 0, 0, 0.5));
  const Imported listed =
      ImportTables({{"edges", "0,1\n"}, {"nodes", "id\n0\n1\n2\n"}, {"features", triplets}});
  EXPECT_THAT(listed.Features({"0", "2"}), ElementsAre(0, 0, 0, 0.5));
}

TEST(SparseFeatures, AFormThatIsNotDeclaredIsRefused) {
  const auto refused = [](const char* text, const Names& parts) {
    return Refused([&] { ImportSparse(text); }, parts);
  };
  EXPECT_TRUE(refused("0,3,1.5\n0,7,1\n1,2,1\n2,3,1\n",
                      {"--sparse-features triplets", "--sparse-features none"}));
  EXPECT_TRUE(
      refused("node_id\tfeature\n0\t3,7,9\n1\t2\n2\t3,4\n", {"--sparse-features index-lists"}));
  EXPECT_TRUE(refused(R"({"0": [3], "1": [2], "2": [3]})",
                      {"--sparse-features json", "--sparse-features none"}));
  EXPECT_TRUE(refused("id,feature_id,value\n0,1,1\n1,red,1\n", {"line 3", "\"red\""}));
  EXPECT_TRUE(refused("id,feature_id,value\n0,1,1\n0,1,2\n", {"twice"}));
  EXPECT_TRUE(refused(R"({"0": [3], "1": [2, 4)", {"JSON"}));
}

}  // namespace
}  // namespace gannet::test
