// What each column is used for, and what kind of values it holds.

#include <random>

#include "base/fail.h"
#include "tests/datasets/importing.h"

namespace gannet::test {
namespace {

using internal::MissingValues;
using internal::Text;
using testing::IsNan;

Imported ImportNodes(const std::string& nodes, const ImportOptions& options = {}) {
  return ImportTables({{"edges", "source,target\n1,2\n"}, {"nodes", nodes}}, options);
}

std::vector<Time> EdgeTimes(const Names& cells, const ImportOptions& options = {}) {
  std::string edges = "source,target,date\n";
  for (size_t i = 0; i < cells.size(); ++i) edges += Text("0,", i + 1, ",\"", cells[i], "\"\n");
  return Vector(ImportTables({{"edges", edges}}, options)
                    .graph.Neighbors(Ids{0}, {}, {.times = true})
                    .created);
}

TEST(Columns, KeepTheirNamesAndKinds) {
  const Imported imported = ImportNodes(
      "id,age,colour,plan,tags,genres,joined,bio,created\n"
      "1,30,[1 2],pro,\"['a', 'b|c']\",x|y,2024-01-13,likes long walks by the sea,2020-01-01\n"
      "2,n/a,,free,[],y,,writes about graphs and birds,\n");
  EXPECT_THAT(imported.graph.NodeFeatureInfo("features").columns,
              ElementsAre(ColumnInfo{"age", 1, ColumnKind::kNumber},
                          ColumnInfo{"colour", 2, ColumnKind::kVector}));
  EXPECT_THAT(imported.Features({"1", "2"}), ElementsAre(30, 1, 2, IsNan(), IsNan(), IsNan()));
  EXPECT_EQ(imported.KindOf("plan"), ColumnKind::kCategory);
  EXPECT_EQ(imported.KindOf("tags"), ColumnKind::kSet);
  EXPECT_THAT(imported.Strings({"1", "2"}, "tags"), ElementsAre("a|b\\|c", ""));
  EXPECT_EQ(imported.KindOf("genres"), ColumnKind::kSet);
  EXPECT_EQ(imported.KindOf("bio"), ColumnKind::kText);
  EXPECT_EQ(imported.KindOf("joined"), ColumnKind::kTime);
  EXPECT_THAT(imported.graph.NodeFeatures<Time>(Ids{1, 2}, "joined"),
              ElementsAre(1705104000, kAlways));
  EXPECT_THAT(imported.graph.NodeFeatures<Time>(Ids{1, 2}, "time"),
              ElementsAre(1577836800, kAlways));
}

TEST(Columns, AFlagGivesTheKind) {
  const Imported imported = ImportNodes("id,floor,tags,zip\n1,3,a;b,10115\n2,4,b,10115\n",
                                        {.column_kinds = {{"floor", ColumnKind::kCategory},
                                                          {"tags", ColumnKind::kSet},
                                                          {"zip", ColumnKind::kNumber}}});
  EXPECT_THAT(imported.Strings({"1"}, "floor"), ElementsAre("3"));
  EXPECT_THAT(imported.Strings({"1"}, "tags"), ElementsAre("a|b"));
  EXPECT_THAT(imported.Inputs(), ElementsAre("zip"));
  EXPECT_TRUE(
      Refused([] { ImportNodes("id\n1\n2\n", {.column_kinds = {{"x", ColumnKind::kSet}}}); },
              {"--column-kinds x"}));
}

TEST(Columns, AMissingNumberStaysMissingUnlessAFlagSaysOtherwise) {
  const std::string nodes = "id,a,b\n1,,$1.50\n2,4,NaN\n3,8,None\n4,n/a,50%\n";
  const Names all{"1", "2", "3", "4"};
  EXPECT_THAT(ImportNodes(nodes).Features(all),
              ElementsAre(IsNan(), 1.5, 4, IsNan(), 8, IsNan(), IsNan(), 0.5));
  EXPECT_THAT(ImportNodes(nodes, {.missing_values = MissingValues::kZero}).Features(all),
              ElementsAre(0, 1.5, 4, 0, 8, 0, 0, 0.5));
  EXPECT_THAT(ImportNodes(nodes, {.normalize = internal::Normalize::kColumn}).Features(all),
              ElementsAre(IsNan(), 1, -1, IsNan(), 1, IsNan(), IsNan(), -1));
  EXPECT_TRUE(Refused([&] { ImportNodes(nodes, {.missing_values = MissingValues::kError}); },
                      {"line 2, column 2", "missing"}));

  const Files no_row{{"edges", "1,2\n2,3\n"}, {"nodes", "id\n1\n2\n"}, {"features", "id,a\n1,3\n"}};
  EXPECT_THAT(ImportTables(no_row, {.build = {.rules = {.missing_nodes = MissingNodes::kCreate}}})
                  .Features({"1", "2", "3"}),
              ElementsAre(3, IsNan(), 0));
}

TEST(Columns, AKindDoesNotDependOnTheOrderOfTheRows) {
  Names rows;
  for (int id = 0; id < 2400; ++id) {
    const bool early = id < 1100;
    rows.push_back(
        Text(id, ",", early ? "" : Text(id, ".5"), ",", early ? Text(id) : Text("k", id % 7), ",",
             early ? "01/02/2024" : "25/03/2024", ",", early ? "\"1,250\"" : "\"2,5\"", "\n"));
  }
  const auto import = [&] {
    return ImportNodes("id,late,part,joined,size\n" + internal::Join(rows, ""));
  };
  const Imported sorted = import();
  EXPECT_THAT(sorted.Features({"1", "2000"}), ElementsAre(IsNan(), 1.25, 2000.5, 2.5));
  EXPECT_THAT(sorted.Strings({"1"}, "part"), ElementsAre("1"));
  EXPECT_THAT(sorted.graph.NodeFeatures<Time>(Ids{1}, "joined"), ElementsAre(1706745600));
  std::ranges::reverse(rows);
  EXPECT_EQ(import().identity(), sorted.identity());
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): tests repeat.
  std::ranges::shuffle(rows, random);
  EXPECT_EQ(import().identity(), sorted.identity());

  std::string mostly_numbers = "id,x\n";
  for (int id = 0; id < 3000; ++id)
    mostly_numbers += Text(id, ",", id < 1100 ? "soon" : Text(id), "\n");
  EXPECT_TRUE(
      Refused([&] { ImportNodes(mostly_numbers); }, {"line 2", "\"soon\"", "--column-kinds"}));
}

TEST(Columns, DatesAreReadAsPeopleWriteThem) {
  for (const Names& dates : std::vector<Names>{{"13/01/2024", "25/03/2024"},
                                               {"1/13/2024", "3/25/2024 12:00 AM"},
                                               {"01/13/24", "03/25/24"},
                                               {"13.01.2024", "25.3.2024 00:00"},
                                               {"13-01-2024", "25-03-2024"},
                                               {"2024/1/13", "2024.03.25"},
                                               {"Jan 13, 2024", "25 March 2024"},
                                               {"13-Jan-24", "Mon, 25 Mar 2024 00:00:00 GMT"}}) {
    EXPECT_THAT(EdgeTimes(dates), ElementsAre(1705104000, 1711324800)) << dates[0];
  }
  EXPECT_THAT(EdgeTimes({"01/02/2024", "13/01/2024"}), ElementsAre(1706745600, 1705104000));
  for (const char* unclear : {"01/02/2024", "2023-02-29", "1/2/24", "13/01/24", "13 janv. 2024"}) {
    EXPECT_TRUE(Refused([&] { EdgeTimes({unclear}); }, {"line 2", "--time-format"})) << unclear;
  }
  EXPECT_TRUE(Refused([] { EdgeTimes({"13/01/2024", "01/13/2024"}); }, {"--time-format"}));
  EXPECT_THAT(EdgeTimes({"01/02/2024"}, {.time_format = "%m/%d/%Y"}), ElementsAre(1704153600));
  EXPECT_TRUE(
      Refused([] { EdgeTimes({"45304"}); }, {"--time-format spreadsheet", "--time-format %s"}));
  EXPECT_THAT(EdgeTimes({"45304.5"}, {.time_format = "spreadsheet"}),
              ElementsAre(1705104000 + 43200));
  EXPECT_THAT(EdgeTimes({"45304"}, {.time_format = "%s"}), ElementsAre(45304));
  EXPECT_THAT(EdgeTimes({"20240113"}, {.time_format = "%Y%m%d"}), ElementsAre(1705104000));
  EXPECT_TRUE(
      Refused([] { EdgeTimes({"13/01/2024"}, {.time_format = "%m/%d/%Y"}); }, {"does not fit"}));
}

TEST(Columns, IdentifiersAndCodesAreNoNumbers) {
  const Imported imported =
      ImportNodes("id,page_id,cityId,x\n1,145000000000000,7,1\n2,145000000000977,7,2\n");
  EXPECT_THAT(imported.Inputs(), ElementsAre("x"));
  EXPECT_TRUE(imported.graph.NodeFeatureInfo("page_id").withheld);
  EXPECT_THAT(imported.Strings({"2"}, "page_id"), ElementsAre("145000000000977"));
  EXPECT_EQ(imported.KindOf("cityId"), ColumnKind::kCategory);
  EXPECT_FALSE(imported.graph.NodeFeatureInfo("cityId").withheld);
}

TEST(Columns, MasksGoByTheirNames) {
  for (const char* masks : {"train_mask_topic,val_mask_topic,test_mask_topic", "train,val,test",
                            "isTrain,is_valid_mask,in_test"}) {
    const Imported imported =
        ImportNodes(Text("id,x,label,", masks, "\n1,5,a,1,0,0\n2,6,b,0,1,0\n3,7,a,0,0,1\n"));
    EXPECT_THAT(imported.Inputs(), ElementsAre("x")) << masks;
    EXPECT_THAT(imported.Split("val"), ElementsAre("2")) << masks;
  }
  EXPECT_THAT(ImportNodes("id,test,is_valid\n1,1,0\n2,0,1\n").Inputs(),
              ElementsAre("test", "is_valid"));
}

TEST(Columns, AChoiceMayNameItsTable) {
  const Imported imported = ImportTables(
      {{"edges", "source,target,cost,x\n1,2,7,8\n"}, {"nodes", "id,a,b\n1,3,4\n2,5,6\n"}},
      {.columns = {{Role::kIgnored, {"nodes=3", "edges=3"}}}});
  EXPECT_THAT(imported.Inputs(), ElementsAre("a"));
  EXPECT_THAT(imported.EdgeValues("1", "features"), ElementsAre(8));
}

TEST(Ends, AHeadersNamesOutrankTheirPlaces) {
  const std::string rows = "1,4,2\n2,4,3\n3,0,2\n";
  EXPECT_THAT(ImportTables({{"edges", "tran_id,orig_acct,bene_acct\n" + rows}}).NeighborsOf("4"),
              ElementsAre("2", "3"));
  const Imported typed =
      ImportTables({{"edges", ":START_ID(Cell),weight:int,:END_ID(Cell)\n" + rows}});
  EXPECT_THAT(typed.NeighborsOf("2"), ElementsAre("3"));
  EXPECT_THAT(typed.graph.Neighbors(Ids{2}, {}, {.weights = true}).weights, ElementsAre(4));
  EXPECT_TRUE(
      Refused({{"edges", "deal_no,buyer,seller\n" + rows}},
              {"--source-column 2 --target-column 3", "--source-column 1 --target-column 2"}));
  EXPECT_THAT(ImportTables({{"edges", "id1,id2,years\n" + rows}}).NeighborsOf("3"),
              ElementsAre("0"));
}

TEST(Ends, AColumnWithoutAnyNodeGetsNoAdviceToCreateThem) {
  std::string edges = "shop,payer,payee\n";
  for (int i = 0; i < 12; ++i) edges += Text("s", i % 3, ",a,b\n");
  EXPECT_TRUE(Refused({{"edges", edges}, {"nodes", "id\na\nb\n"}},
                      {"none of the sources", "--source-column"}));
}

TEST(Ends, AreWholeNumbersInAnyExactNotation) {
  EXPECT_THAT(ImportTables({{"edges", "0.000000000000000000e+00 1.200000000000000000e+01\n"}})
                  .graph.Nodes(),
              ElementsAre(0, 12));
}

TEST(Ends, AColumnMayDeclareAnEdgeUndirected) {
  const Imported imported = ImportTables({{"edges",
                                           "Source,Target,Type,Id,Weight\n1,0,Undirected,0,8\n2,0,"
                                           "Directed,1,1\n2,2,Undirected,2,1\n"}});
  EXPECT_EQ(imported.graph.info().edges, 4);
  EXPECT_THAT(imported.NeighborsOf("0"), ElementsAre("1"));
  EXPECT_THAT(imported.graph.info().edge_type_names, testing::IsEmpty());
}

TEST(Ends, ALastNameMayStandForAListOfFeatures) {
  const Imported imported =
      ImportTables({{"edges",
                     "user_id,item_id,timestamp,state_label,comma_separated_list_of_features\n"
                     "0,0,0.0,0,-1,2,3\n1,1,36.0,1,4,-2,1\n"}});
  EXPECT_THAT(imported.EdgeValues("user:1", "features"), ElementsAre(4, -2, 1));
  EXPECT_THAT(imported.EdgeValues("user:1", "label"), ElementsAre(1));
}

TEST(NodeIds, NeedNotComeFirst) {
  for (const char* nodes :
       {"x,worker_id\n0.5,2\n1.5,1\n0.5,0\n", "age,x,userId\n7,0.5,2\n7,1.5,1\n8,0.5,0\n"}) {
    EXPECT_THAT(ImportNodes(nodes).Features({"1"}), testing::Contains(1.5)) << nodes;
    EXPECT_THAT(ImportNodes(nodes).summary, testing::ContainsRegex("id: \"(worker_id|userId)\""))
        << nodes;
  }
}

TEST(Columns, TwoWaysOfWritingAnAccentAreOneCategory) {
  EXPECT_THAT(ImportNodes("id,city\n1,Ne\u0301\n2,N\u00e9\n").Strings({"1", "2"}, "city"),
              ElementsAre("N\u00e9", "N\u00e9"));
}

TEST(NodeIds, ThatStartAtOneAreNotShifted) {
  const Files files{{"edges", "1, 2\n2, 3\n"}, {"features", "10.5, 1.5\n20.5, 2.5\n30.5, 3.5\n"}};
  EXPECT_TRUE(Refused(files, {"--first-id 1"}));
  EXPECT_TRUE(Refused(files, {"--first-id 1"},
                      {.build = {.rules = {.missing_nodes = MissingNodes::kCreate}}}));
  EXPECT_THAT(ImportTables(files, {.first_id = 1}).Features({"1"}), ElementsAre(10.5, 1.5));
}

TEST(NodeIds, ARowOfTotalsIsNoNode) {
  const Files files{{"edges", "source,target\na,b\n"}, {"nodes", "id,x\na,1\nb,2\nTotal,3\n"}};
  EXPECT_TRUE(Refused(files, {"line 4", "totals", "--text-ids"}));
  EXPECT_EQ(ImportTables(files, {.text_ids = true}).graph.info().nodes, 3);
}

TEST(NodeIds, PartsInAShellsOrderAreReadByNumber) {
  Files files{{"edges", "0,11\n"}};
  for (int part = 0; part < 12; ++part)
    files[Text("features-", part, ".csv")] = Text(part, ".5,1.5\n");
  EXPECT_THAT(ImportTables(files).Features({"2", "10"}), ElementsAre(2.5, 1.5, 10.5, 1.5));
}

}  // namespace
}  // namespace gannet::test
