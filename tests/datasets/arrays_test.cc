// NumPy files, and the datasets that come as folders or archives.

#include <algorithm>
#include <cstring>

#include "base/fail.h"
#include "graph_engine/dtype.h"
#include "tests/datasets/importing.h"

namespace gannet::test {
namespace {

using internal::Text;
using Rows = std::vector<std::vector<double>>;

std::string Npy(const std::string& type, const std::string& shape, const std::string& data,
                bool fortran = false) {
  const std::string header =
      Text("{'descr': '", type, "', 'fortran_order': ", fortran ? "True" : "False",
           ", 'shape': ", shape, ", }\n");
  return Text("\x93NUMPY\1", '\0', static_cast<char>(header.size()), '\0', header, data);
}

// One row is saved as a vector.
std::string Npy(const Rows& rows, const std::string& type = "<i8", bool fortran = false) {
  const size_t bytes = type[2] - '0';
  const DType dtype = internal::kDTypeNames.Parse(Text(type[1] == 'f'   ? "float"
                                                       : type[1] == 'i' ? "int"
                                                                        : "uint",
                                                       8 * bytes));
  std::string data;
  for (size_t i = 0; i < rows.size() * rows[0].size(); ++i) {
    const double value = fortran ? rows[i % rows.size()][i / rows.size()]
                                 : rows[i / rows[0].size()][i % rows[0].size()];
    std::string item(bytes, '\0');
    internal::ConverterFor(DType::kFloat64, dtype)(reinterpret_cast<const std::byte*>(&value),
                                                   reinterpret_cast<std::byte*>(item.data()), 1);
    if (type[0] == '>') std::ranges::reverse(item);
    data += item;
  }
  return Npy(type,
             rows.size() == 1 ? Text("(", rows[0].size(), ",)")
                              : Text("(", rows.size(), ", ", rows[0].size(), ")"),
             data, fortran);
}

// The graph that every layout below holds.
const Imported& Expected() {
  static const Imported kGraph =
      ImportTables({{"edges", "0,1\n1,2\n2,0\n"},
                    {"nodes", "id,a,b,label,split\n0,1,0,1,train\n1,2,3,0,val\n2,0,5,1,test\n"}});
  return kGraph;
}

TEST(Arrays, EveryDtypeOrderAndShapeGivesOneGraph) {
  const std::string labels = "id,label,split\n0,1,train\n1,0,val\n2,1,test\n";
  for (const char* type :
       {"|i1", "<i2", ">i4", "<i8", "|u1", ">u2", "<u4", ">u8", ">f2", "<f4", ">f8"}) {
    for (const bool fortran : {false, true}) {
      const Rows edges = fortran ? Rows{{0, 1, 2}, {1, 2, 0}} : Rows{{0, 1}, {1, 2}, {2, 0}};
      const Files files{{"edges", Npy(edges, type, type[0] == '>')},
                        {"features", Npy({{1, 0}, {2, 3}, {0, 5}}, type, fortran)},
                        {"labels", labels}};
      EXPECT_EQ(ImportTables(files, {.feature_dtype = DType::kFloat32}).WithoutColumnNames(),
                Expected().WithoutColumnNames())
          << type;
    }
  }
}

TEST(Arrays, TheThreeNpzLayoutsGiveOneGraph) {
  const std::string x = Npy({{1, 0}, {2, 3}, {0, 5}}, "<f4");
  const std::string y = Npy({{1, 0, 1}});
  const auto mask = [](const Rows& rows) { return Npy(rows, "|b1"); };
  const Files masks{{"train_mask.npy", mask({{1, 0, 0}})},
                    {"val_mask.npy", mask({{0, 1, 0}})},
                    {"test_mask.npy", mask({{0, 0, 1}})}};
  Files pyg{{"x.npy", x},
            {"y.npy", y},
            {"edge_index.npy", Npy({{0, 1, 2}, {1, 2, 0}})},
            {"extra.npy", Npy("|O", "()", "pickle")}};
  Files sparse{
      {"adj_data.npy", Npy({{1, 1, 1}})},           {"adj_indices.npy", Npy({{1, 2, 0}})},
      {"adj_indptr.npy", Npy({{0, 1, 2, 3}})},      {"adj_shape.npy", Npy({{3, 3}})},
      {"attr_data.npy", Npy({{1, 3, 2, 5}})},       {"attr_indices.npy", Npy({{0, 1, 0, 1}})},
      {"attr_indptr.npy", Npy({{0, 1, 3, 4}})},     {"attr_shape.npy", Npy({{3, 2}})},
      {"labels.npy", Npy({{0, 1}, {1, 0}, {0, 1}})}};
  const Files yandex{{"node_features.npy", x},
                     {"node_labels.npy", y},
                     {"edges.npy", Npy({{0, 1}, {1, 2}, {2, 0}})},
                     {"train_masks.npy", mask({{0, 1, 0}, {1, 0, 0}})},
                     {"val_masks.npy", mask({{1, 0, 0}, {0, 1, 0}})},
                     {"test_masks.npy", mask({{0, 0, 1}, {0, 0, 1}})}};
  pyg.insert(masks.begin(), masks.end());
  sparse.insert(masks.begin(), masks.end());
  EXPECT_EQ(ImportFile("g.npz", Packed(pyg, "zip", nullptr, "zip:compression=store"))
                .WithoutColumnNames(),
            Expected().WithoutColumnNames());
  EXPECT_EQ(ImportFile("g.npz", Packed(sparse, "zip")).WithoutColumnNames(),
            Expected().WithoutColumnNames());
  EXPECT_EQ(ImportFile("g.npz", Packed(yandex, "zip"), {.split_index = 1}).WithoutColumnNames(),
            Expected().WithoutColumnNames());
  EXPECT_THAT(ImportFile("g.npz", Packed(yandex, "zip")).Split("train"), ElementsAre("1"));
  EXPECT_TRUE(Refused([&] { ImportFile("g.npz", Packed(yandex, "zip"), {.split_index = 2}); },
                      {"2 splits"}));

  sparse["node_names.npy"] = Npy("<U1", "(3,)", std::string("z\0\0\0\xe9\0\0\0a\0\0\0", 12));
  sparse["class_names.npy"] = Npy("|S3", "(2,)", std::string("yesno\0", 6));
  sparse["labels.npy"] = y;
  const Imported named = ImportFile("g.npz", Packed(sparse, "zip"));
  EXPECT_THAT(named.NeighborsOf("z"), ElementsAre("é"));
  EXPECT_THAT(named.Features({"a"}), ElementsAre(0, 5));
  EXPECT_THAT(named.classes(), ElementsAre("yes", "no"));

  sparse["adj_indptr.npy"] = Npy({{0, 2, 1, 3}});
  EXPECT_TRUE(Refused([&] { ImportFile("g.npz", Packed(sparse, "zip")); },
                      {"adj_indptr.npy does not fit"}));
  const std::string whole = Packed(pyg, "zip");
  EXPECT_TRUE(
      Refused([&] { ImportFile("g.npz", whole.substr(0, whole.size() - 40)); }, {"truncated"}));
}

TEST(Arrays, AWrongOrAmbiguousArrayIsRefused) {
  const std::string square = Npy({{1, 2}, {3, 4}});
  EXPECT_TRUE(Refused({{"edges", square}}, {"--edges-in"}));
  EXPECT_THAT(ImportTables({{"edges", square}}, {.edges_in_rows = false}).NeighborsOf("1"),
              ElementsAre("3"));
  EXPECT_TRUE(Refused({{"edges", Npy({{0, 1, 2}, {1, 2.5, 0}}, "<f4")}},
                      {"row 1", "2.5 is not a whole number"}));
  EXPECT_TRUE(Refused({{"edges", Npy({{0, 1, 2}})}}, {"(2, E) or (E, 2)"}));
  EXPECT_TRUE(Refused({{"edges", Npy("|O", "(3, 2)", "pickle")}}, {"pickled"}));
  for (const char* shape :
       {"(2, 1000000000000)", "(4611686018427387904, 4)", "(1000000000000, 0)"}) {
    EXPECT_TRUE(Refused({{"edges", Npy("<i8", shape, "")}}, {"does not fit"})) << shape;
  }
  const Files holes{{"edges", "0,1\n"}, {"features", Npy({{1, 2}, {3, std::nan("")}}, "<f8")}};
  EXPECT_TRUE(Refused(holes, {"features, row 1", "NaN"},
                      {.missing_values = internal::MissingValues::kError}));
  EXPECT_THAT(
      ImportTables(holes, {.missing_values = internal::MissingValues::kZero}).Features({"1"}),
      ElementsAre(3, 0));
}

TEST(Arrays, MasksMayListNodesAndEdgesHaveTypesAndTimes) {
  Files arrays{{"x.npy", Npy({{0}, {1}, {2}, {3}, {4}, {5}})},
               {"y.npy", Npy({{0, 1, 0, 1, 0, 1}})},
               {"edge_index.npy", Npy({{0, 1}, {2, 3}, {4, 5}})},
               {"edge_type.npy", Npy({{1, 2, 1}})},
               {"edge_timestamp.npy", Npy({{5, 6, 7}})},
               {"train_mask.npy", Npy({{2, 3, 5}})},
               {"valid_mask.npy", Npy({{0, 1}})},
               {"test_mask.npy", Npy(Rows{{4}})}};
  const Imported imported = ImportPath(Folder(arrays));
  EXPECT_THAT(imported.Split("train"), ElementsAre("2", "3", "5"));
  EXPECT_THAT(imported.Split("val"), ElementsAre("0", "1"));
  EXPECT_THAT(imported.Split("test"), ElementsAre("4"));
  const Imported table = ImportTables(
      {{"edges", "source,target,type,time\n0,1,1,5\n2,3,2,6\n4,5,1,7\n"},
       {"nodes",
        "id,x,label,split\n0,0,0,val\n1,1,1,val\n2,2,0,train\n3,3,1,train\n4,4,0,test\n"
        "5,5,1,train\n"}});
  EXPECT_EQ(imported.WithoutColumnNames(), table.WithoutColumnNames());

  arrays["my_test_nodes.npy"] = arrays.extract("test_mask.npy").mapped();
  EXPECT_TRUE(
      Refused([&] { ImportPath(Folder(arrays)); }, {"my_test_nodes", "--split-column none"}));
  ImportPath(Folder(arrays), {.columns = {{Role::kSplit, {"none"}}}});
}

std::string SciPyMatrix(const std::string& form, const Rows& shape, Files arrays) {
  arrays["format.npy"] = Npy("|S3", "()", form);
  arrays["shape.npy"] = Npy(shape);
  return Packed(arrays, "zip");
}

TEST(Arrays, EveryFormOfSciPyMatrixGivesOneGraph) {
  // The entry (2, 0) comes twice, and SciPy adds those up.
  const std::string coo = SciPyMatrix("coo", {{3, 3}},
                                      {{"row.npy", Npy({{2, 0, 1, 2}})},
                                       {"col.npy", Npy({{0, 1, 2, 0}})},
                                       {"data.npy", Npy({{0.5, 1, 1, 0.5}}, "<f8")}});
  const std::string csc = SciPyMatrix("csc", {{3, 2}},
                                      {{"indptr.npy", Npy({{0, 2, 4}})},
                                       {"indices.npy", Npy({{0, 1, 1, 2}})},
                                       {"data.npy", Npy({{1, 2, 3, 5}})}});
  const Files files{{"edges.npz", coo},
                    {"features.npz", csc},
                    {"labels.csv", "id,label,split\n0,1,train\n1,0,val\n2,1,test\n"}};
  EXPECT_EQ(ImportTables(files).WithoutColumnNames(), Expected().WithoutColumnNames());
  EXPECT_EQ(ImportPath(Folder(files)).WithoutColumnNames(), Expected().WithoutColumnNames());

  const std::string data = Packed({{"feature.npy", Npy({{1, 0}, {2, 3}, {0, 5}})},
                                   {"label.npy", Npy({{1, 0, 1}})},
                                   {"node_types.npy", Npy({{1, 2, 3}})}},
                                  "zip");
  EXPECT_EQ(ImportPath(Folder({{"reddit_graph.npz", coo}, {"reddit_data.npz", data}}))
                .WithoutColumnNames(),
            Expected().WithoutColumnNames());
  const fs::path other = Folder({{"graph.npz", coo}, {"data.npz", data}});
  EXPECT_TRUE(Refused([&] { ImportPath(other); }, {"--split-types 1,2,3", "--split-column none"}));
  EXPECT_THAT(ImportPath(other, {.split_types = {"1", "2", "3"}}).Split("val"), ElementsAre("1"));
}

TEST(Arrays, ARectangularMatrixJoinsTwoTypes) {
  const std::string one = Npy(Rows{{1}});
  const Imported imported = ImportFile(
      "m.npz",
      SciPyMatrix("coo", {{2, 3}}, {{"row.npy", one}, {"col.npy", one}, {"data.npy", one}}));
  EXPECT_EQ(imported.graph.info().nodes, 5);
  EXPECT_THAT(imported.NeighborsOf("row:1"), ElementsAre("column:1"));
}

TEST(Layouts, OgbAndDglFoldersAndArchivesGiveOneGraph) {
  const Files splits{{"set/split/time/train.csv.gz", Gzipped("0\n")},
                     {"set/split/time/valid.csv.gz", Gzipped("1\n")},
                     {"set/split/time/test.csv.gz", Gzipped("2\n")},
                     {"set/RELEASE_v1.txt", "notes"}};
  Files ogb{{"set/raw/edge.csv.gz", Gzipped("0,1\n1,2\n2,0\n")},
            {"set/raw/node-feat.csv.gz", Gzipped("1,0\n2,3\n0,5\n")},
            {"set/raw/node-label.csv.gz", Gzipped("1\n0\n1\n")},
            {"set/raw/num-node-list.csv.gz", Gzipped("3\n")}};
  Files binary{
      {"set/raw/data.npz", Packed({{"edge_index.npy", Npy({{0, 1, 2}, {1, 2, 0}})},
                                   {"node_feat.npy", Npy({{1, 0}, {2, 3}, {0, 5}})}},
                                  "zip")},
      {"set/raw/node-label.npz", Packed({{"node_label.npy", Npy({{1}, {0}, {1}}, "<f4")}}, "zip")}};
  const Files dgl{
      {"meta.yaml", "dataset_name: set\n"},
      {"edges.csv", "src_id,dst_id\n0,1\n1,2\n2,0\n"},
      {"nodes.csv",
       "node_id,label,train_mask,val_mask,test_mask,feat\n0,1,True,False,False,\"1.0, 0.0\"\n"
       "1,0,False,True,False,\"2.0, 3.0\"\n2,1,False,False,True,\"0.0, 5.0\"\n"}};
  ogb.insert(splits.begin(), splits.end());
  binary.insert(splits.begin(), splits.end());
  for (const Files& files : {ogb, binary, dgl}) {
    EXPECT_EQ(ImportPath(Folder(files)).WithoutColumnNames(), Expected().WithoutColumnNames());
    EXPECT_EQ(ImportFile("set.zip", Packed(files, "zip")).WithoutColumnNames(),
              Expected().WithoutColumnNames());
    EXPECT_EQ(ImportFile("set.tgz", Packed(files, "ustar", "gzip")).WithoutColumnNames(),
              Expected().WithoutColumnNames());
  }
  ogb["set/raw/edge-feat.csv.gz"] = Gzipped("1,2\n3,4\n5,6\n");
  std::vector<float> row(2);
  ImportPath(Folder(ogb)).graph.ReadEdgeFeatures(std::vector<EdgeId>{{1, 0}}, {{"features", row}});
  EXPECT_THAT(row, ElementsAre(3, 4));
  ogb["set/raw/num-node-list.csv.gz"] = Gzipped("4\n");
  EXPECT_TRUE(Refused([&] { ImportPath(Folder(ogb)); }, {"4 nodes"}));
  EXPECT_TRUE(
      Refused([] { ImportPath(Folder({{"a.csv", "1,2\n"}, {"b.csv", "1,2\n"}})); }, {"--edges"}));
}

TEST(Layouts, LinqsCitesFromTheSecondColumn) {
  const Imported imported = ImportPath(Folder({{"a.content", "31\t0\t1\tTheory\n7\t1\t0\tRules\n"},
                                               {"a.cites", "31\t7\n"},
                                               {"README", "x"}}));
  EXPECT_THAT(imported.NeighborsOf("7"), ElementsAre("31"));
  EXPECT_THAT(imported.classes(), ElementsAre("Rules", "Theory"));
}

TEST(Layouts, RealDatasetsHaveTheirKnownCounts) {
  SKIP_WITHOUT_SAMPLES();
  ImportOptions options;
  options.build.rules = {.undirected = true, .drop_self_loops = true};
  const auto counts = [](const Imported& imported) {
    const GraphInfo& info = imported.graph.info();
    return Text(info.nodes, " ", info.edges, " ", imported.graph.NodeFeatureInfo("features").width,
                " ", imported.classes().size(), " ", info.splits.at("train"), " ",
                info.splits.at("val"), " ", info.splits.at("test"));
  };
  EXPECT_EQ(counts(ImportPath(Samples() / "planetoid/ind.citeseer", options)),
            "3327 9104 3703 6 120 500 1000");
  EXPECT_EQ(counts(ImportPath(Samples() / "npz/minesweeper.npz", options)),
            "10000 78804 7 2 5000 2500 2500");
  EXPECT_EQ(counts(ImportPath(Samples() / "linqs/cora.zip", options)),
            "2708 10556 1433 7 1625 542 541");
  EXPECT_EQ(counts(ImportPath(Samples() / "npz/cora.npz", options)),
            "2708 10556 1433 7 1625 542 541");

  const Imported planetoid =
      ImportPath(Samples() / "planetoid/ind.cora.x", {.normalize = internal::Normalize::kRow});
  const Imported deepgnn =
      ImportPath(Samples() / "deepgnn/cora.graph.csv.gz",
                 {.deepgnn = {.label_feature = 1}, .split_types = {"0", "1", "2"}});
  EXPECT_EQ(counts(planetoid), "2708 10556 1433 7 140 500 1000");
  const Array<NodeId> nodes = planetoid.graph.Nodes();
  EXPECT_EQ(planetoid.graph.Neighbors(nodes).targets, deepgnn.graph.Neighbors(nodes).targets);
  EXPECT_EQ(planetoid.graph.NodeFeatures(nodes, "label"),
            deepgnn.graph.NodeFeatures(nodes, "label"));
  EXPECT_TRUE(planetoid.graph.NodeFeatures(nodes, "features") ==
              deepgnn.graph.NodeFeatures(nodes, "features"));
  EXPECT_EQ(planetoid.Split("test"), deepgnn.Split("test"));
}

}  // namespace
}  // namespace gannet::test
