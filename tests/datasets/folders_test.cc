// Folders of tables, and files that are no tables.

#include "tests/datasets/importing.h"

namespace gannet::test {
namespace {

testing::AssertionResult FolderRefused(const Files& files, const Names& parts) {
  return Refused([&] { ImportPath(Folder(files)); }, parts);
}

TEST(DglFolders, MetaYamlNamesFilesSeparatorAndFields) {
  Files files{{"meta.yaml",
               "separator: ';'\nnode_data:\n- {file_name: ./a.csv, node_id_field: key}\n"
               "edge_data:\n- {file_name: sub/b.csv, src_id_field: pupil, dst_id_field: mentor}\n"},
              {"a.csv", "age;key;graph_id\n31;0;7\n45;1;7\n"},
              {"sub/b.csv", "mentor;pupil\n1;0\n"}};
  for (const Imported& imported :
       {ImportPath(Folder(files)), ImportFile("club.zip", Packed(files, "zip"))}) {
    EXPECT_THAT(imported.NeighborsOf("0"), ElementsAre("1"));
    EXPECT_THAT(imported.Features({"1"}), ElementsAre(45));
  }
  files["a.csv"] = "age;key;graph_id\n31;0;7\n45;1;8\n";
  EXPECT_TRUE(FolderRefused(files, {"a.csv, line 3", "many graphs"}));
  files["a.csv"] = "age;id\n31;0\n45;1\n";
  EXPECT_TRUE(FolderRefused(files, {"no column \"key\""}));
  files.erase("a.csv");
  EXPECT_TRUE(FolderRefused(files, {"not in its folder"}));
  files["meta.yaml"] = "node_data: [\n";
  EXPECT_TRUE(FolderRefused(files, {"meta.yaml", "not YAML"}));
}

TEST(DglFolders, TypesStayApart) {
  const Imported imported =
      ImportPath(Folder({{"meta.yaml",
                          "node_data:\n- {file_name: nodes_0.csv, ntype: user}\n"
                          "- {file_name: nodes_1.csv, ntype: item}\n"
                          "edge_data:\n- {file_name: edges_0.csv, etype: [user, trusts, user]}\n"
                          "- {file_name: edges_1.csv, etype: [user, buys, item]}\n"},
                         {"nodes_0.csv", "node_id\n0\n1\n"},
                         {"nodes_1.csv", "node_id\n0\n"},
                         {"edges_0.csv", "src_id,dst_id\n0,1\n"},
                         {"edges_1.csv", "src_id,dst_id\n1,0\n"}}));
  EXPECT_EQ(imported.graph.info().nodes, 3);
  EXPECT_THAT(imported.NeighborsOf("user:0"), ElementsAre("user:1"));
  EXPECT_THAT(imported.NeighborsOf("user:1"), ElementsAre("item:0"));
}

TEST(OgbFolders, ReversesAreAddedWhereOgbAddsThem) {
  const auto dataset = [](const std::string& folder, const std::string& split) {
    return Files{{folder + "raw/edge.csv", "0,1\n1,2\n"},
                 {folder + "raw/edge-feat.csv", "0.5,1\n2.5,3\n"},
                 {folder + "raw/node-label.csv", "1\n0\n1\n"},
                 {folder + "raw/num-node-list.csv", "3\n"},
                 {folder + "split/" + split + "/train.csv", "0\n"},
                 {folder + "split/" + split + "/valid.csv", "1\n"},
                 {folder + "split/" + split + "/test.csv", "2\n"}};
  };
  for (const Imported& imported :
       {ImportPath(Folder(dataset("ogbn_proteins/", "a")) / "ogbn_proteins/."),
        ImportPath(Folder(dataset("renamed/", "sales_ranking"))),
        ImportFile("products.zip", Packed(dataset("", "a"), "zip")),
        ImportFile("a.zip", Packed(dataset("ogbn-products/", "a"), "zip"))}) {
    EXPECT_EQ(imported.graph.info().edges, 4);
    std::vector<float> row(2);
    imported.graph.ReadEdgeFeatures(std::vector<EdgeId>{{2, 0}}, {{"features", row}});
    EXPECT_THAT(row, ElementsAre(2.5, 3));
  }
  EXPECT_EQ(ImportPath(Folder(dataset("products/arxiv/", "time"))).graph.info().edges, 2);
}

TEST(TableFolders, ColumnsTellWhatNamesDoNot) {
  const Imported imported = ImportPath(Folder({{"acted.csv", "src,dst,type\n1,3,acted\n"},
                                               {"directed.csv", "src,dst,type\n2,3,directed\n"},
                                               {"films.csv", "id,age\n3,7\n"},
                                               {"people.csv", "id,age\n1,30\n2,40\n"},
                                               {"README.md", "Films."}}));
  EXPECT_EQ(imported.graph.info().edges, 2);
  EXPECT_THAT(imported.Features({"2", "3"}), ElementsAre(40, 7));
}

TEST(TableFolders, WhatCouldMeanTwoThingsIsRefused) {
  const std::string edges = "source,target\n1,2\n";
  const std::string typed = "SOURCE:RELATION:TARGET=FILE";
  EXPECT_TRUE(FolderRefused({{"edges.csv", "source,target\nw1,w2\n"},
                             {"nodes-0.csv", "worker,split\nw1,train\nw2,test\n"},
                             {"nodes-1.csv", "worker,split\nw1,test\nw2,train\n"}},
                            {"nodes-1.csv", "alternatives", "--nodes "}));
  EXPECT_TRUE(FolderRefused(
      {{"rated.csv", edges}, {"users.csv", "id\n1\n2\n"}, {"items.csv", "id\n2\n3\n"}},
      {"both have the node \"2\"", "--nodes TYPE=FILE"}));
  EXPECT_TRUE(FolderRefused({{"follows.csv", edges}, {"blocks.csv", edges}}, {typed}));
  EXPECT_TRUE(FolderRefused({{"authors.csv", "id\n1\n"}, {"wrote.csv", "paper,author\n1,1\n"}},
                            {"wrote.csv", "--nodes TYPE=FILE", typed}));
  EXPECT_TRUE(FolderRefused({{"follows.csv", edges}, {"buys.csv", "id,user_id,item_id\n1,1,1\n"}},
                            {"buys.csv", typed}));
}

TEST(ForeignFormats, TheMessageNamesTheFormatAndItsConversion) {
  for (const auto& [text, reader] :
       Files{{"<?xml version=\"1.0\"?>\n<graphml>\n</graphml>\n", "read_graphml"},
             {"<gexf version=\"1.2\"></gexf>", "read_gexf"},
             {"Creator \"me\"\ngraph\n[\n  node [ id 0 ]\n]\n", "read_gml"},
             {"*Vertices 2\n1 \"a\"\n2 \"b\"\n*Edges\n1 2\n", "read_pajek"}}) {
    EXPECT_TRUE(Refused([&] { ImportFile("graph", text); }, {reader}));
    EXPECT_TRUE(Refused({{"edges", text}}, {reader}));
  }
  EXPECT_EQ(ImportTables({{"edges", "graph,tree\ntree,graph\n"}}).graph.info().edges, 2);
}

TEST(WideTables, TheLimitOnColumnsIsNamed) {
  std::string line = "0";
  for (int i = 1; i < 1'100'000; ++i) line += ",0";
  EXPECT_TRUE(Refused({{"edges", "0,0\n"}, {"features", line}}, {"line 1", "1048576 columns"}));
}

}  // namespace
}  // namespace gannet::test
