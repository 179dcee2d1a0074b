// Delimited text as people save it.

#include <random>

#include "base/fail.h"
#include "tests/datasets/importing.h"

namespace gannet::test {
namespace {

using internal::Decimal;
using internal::Text;

constexpr const char* kLink = "source,target\n1,2\n";

std::string Utf16(const std::string& ascii, bool big_endian) {
  std::string wide = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

TEST(Tables, EveryWayOfSavingEdgesGivesOneGraph) {
  const std::string clean = "source,target,weight\n10,500,0.5\n500,90000,1250.25\n90000,10,2\n";
  const Imported expected = ImportTables({{"edges", clean}});
  EXPECT_THAT(expected.graph.Nodes(), ElementsAre(10, 500, 90000));
  EXPECT_THAT(expected.graph.Neighbors(Ids{10, 500}, {}, {.weights = true}).weights,
              ElementsAre(0.5, 1250.25));
  for (
      const std::string& text : Names{
          "\xef\xbb\xbfSRC_ID,Dst,WEIGHT\r\n10,500,0.5\r\n500,90000,1250.25\r\n90000,10,2",
          "From\tTo\tWeight\r10\t500\t.5\r500\t90000\t1.25025e3\r90000\t10\t+2\r",
          "sep=;\nweight;to;from\n0,5;500;10\n1.250,25;90000;500\n;;\n2;10;90000\n\n",
          "My links, "
          "2024\n,,\nsource,target,weight,\n10,500,\"0,5\",\n500,90000,\"1250,25\",\n90000,10,2,\n",
          "# Nodes: 3 Edges: 3\n# "
          "FromNodeId\tToNodeId\tWeight\n10\t500\t0.5\n500\t90000\t1250.25\n90000\t10\t2\n",
          "% KONECT\n  10   500 0.5\n500\t90000  1250.25 # heavy\n\n90000 10 2  \n",
          "10 500 {'weight': 0.5}\n500 90000 {'weight': 1250.25, 'a': 1}\n90000 10 {'weight': 2}\n",
          "10, 500, 0.5\n500, 90000, 1250.25\n90000, 10, 2\n",
          "10 500 0,5\n500 90000 1250,25\n90000 10 2\n",
          ",user,friend,weight\n0,10.0,500.0,0.5\n1,500.0,90000.0,\"1,250.25\"\n2,90000.0,10.0,2."
          "0\n",
          "\"source\",\"target\",\"weight\"\n\"10\",\"500\",\"0.5\"\nsource,target,weight\n500,"
          "90000,1250.25\n90000,10,2\n",
          Utf16(clean, false), Utf16(clean, true), Gzipped(clean),
          Gzipped(clean.substr(0, 25)) + Gzipped(clean.substr(25)), Gzipped(Utf16(clean, false)),
          Packed({{"a", clean}}, "raw", "bzip2"), Packed({{"a", clean}}, "raw", "xz"),
          Packed({{"a.csv", clean}, {"__MACOSX/._a.csv", "x"}}, "zip")}) {
    SCOPED_TRACE(text);
    EXPECT_EQ(ImportTables({{"edges", text}}).identity(), expected.identity());
  }
  EXPECT_EQ(ImportTables({{"edges-0", "source,target,weight\n"},
                          {"edges-1", "source,target,weight\n10,500,0.5\n"},
                          {"edges-2", Gzipped("Weight,target,source\n1250.25,90000,500\n")},
                          {"edges-3", ""},
                          {"edges-4", "90000,10,2\n"}})
                .identity(),
            expected.identity());
  EXPECT_TRUE(Refused({{"edges-1", clean}, {"edges-2", "source,target,time\n1,2,3\n"}},
                      {"edges-2, line 1", "first part"}));
}

TEST(Tables, EveryWayOfGivingNodesGivesOneGraph) {
  const std::string edges = "0,1\n1,2\n";
  const Imported expected =
      ImportTables({{"edges", edges},
                    {"nodes", "id,a,b,label,split\n0,0.5,1,x,train\n1,2,-3,y,test\n2,4,5.5,,\n"}});
  EXPECT_THAT(expected.Features({"0", "1"}), ElementsAre(0.5, 1, 2, -3));
  EXPECT_THAT(expected.Features({"0", "1", "2"}, "label"), ElementsAre(0, 1, -1));
  EXPECT_THAT(expected.Split("test"), ElementsAre("1"));
  const std::string rest = "node_id,class,split\n1,y,TEST\n0,x,Training\n";
  for (Files files : std::vector<Files>{
           {{"nodes",
             "node_id,label,train_mask,val_mask,test_mask,feat\n0,x,True,False,False,\"0.5, 1\"\n"
             "2,NA,False,False,False,\"4, 5.5\"\n1,y,0,0,1,\"2, -3\"\n"}},
           {{"nodes",
             "id\tfeatures\tlabel\tsplit\n0\t[0.5 1.]\tx\ttrain\n1\t\"[ 2.\n "
             "-3.]\"\ty\ttest\n2\t[4 5.5]\n"}},
           {{"features", "0.5,1\n2,-3\n4,5.5\n"}, {"labels", rest}},
           {{"features", "0,1\n0.5,1\n2.0,-3\n4.0,5.5\n"}, {"labels", rest}},
           {{"features", ",0,1\n0,0.5,1\n1,2,-3\n2,4,5.5\n"}, {"labels", rest}},
           {{"features", "2 4 5.5\n0 0.5 1\n1 2 \u22123\n"}, {"labels", rest}},
           {{"nodes", "id\n0\n1\n2\n"},
            {"features", "a;b\n0,5;1\n2;-3\n4;5,5\n"},
            {"labels", rest}}}) {
    SCOPED_TRACE(files.begin()->second);
    files["edges"] = edges;
    const Imported imported = ImportTables(files);
    EXPECT_EQ(imported.WithoutColumnNames(), expected.WithoutColumnNames()) << imported.summary;
  }
}

TEST(Tables, AFirstRowOfZeroAndOneIsDataUnlessPandasWroteIt) {
  for (const char* features : {"0,1\n0.5,1\n2.5,3\n4,5.5\n", "0,1\n1,0\n1,1\n0,0\n"}) {
    const Imported imported = ImportTables({{"edges", "0,1\n"}, {"features", features}});
    EXPECT_THAT(imported.Features({"0"}), ElementsAre(0, 1)) << features;
  }
}

TEST(Tables, IdsAreAnyIntegersOrAnyText) {
  const Imported wide = ImportTables({{"edges", "-9223372036854775808,9223372036854775807\n"}});
  EXPECT_THAT(wide.graph.Nodes(), ElementsAre(INT64_MIN, INT64_MAX));
  EXPECT_FALSE(wide.graph.info().named);

  const Imported named = ImportTables(
      {{"edges", "src,dst\n7,8\n7,007\n8,18446744073709551615\n7,\"a,\"\"b\"\"\nc\"\ncafé,8\n"}});
  EXPECT_THAT(named.graph.Names(named.graph.Nodes()),
              ElementsAre("007", "18446744073709551615", "7", "8", "a,\"b\"\nc", "café"));
  EXPECT_THAT(named.NeighborsOf("7"), ElementsAre("007", "8", "a,\"b\"\nc"));
  EXPECT_THAT(named.summary, HasSubstr("edges, line 3"));

  EXPECT_EQ(ImportTables({{"edges", "ann,bob\nbob,cy\n"}}).graph.info().edges, 2);
  EXPECT_EQ(ImportTables({{"edges", "user,friend\nu1,u2\nu3,u4\n"}}).graph.info().edges, 2);
  EXPECT_THAT(ImportTables({{"edges", "from,to\nAnn,ann\n"}}).summary,
              HasSubstr("\"Ann\" and \"ann\" are two nodes"));
  EXPECT_THAT(ImportTables({{"edges", "from,to\nZoe\u0308,Zo\u00eb\n"}}).summary,
              HasSubstr("are two nodes"));
  for (const char* alike : {"\u0410\u043d\u043d\u0430,\u0430\u043d\u043d\u0430", "\uff21nn,ann."}) {
    EXPECT_THAT(ImportTables({{"edges", Text("from,to\n", alike)}}).summary,
                HasSubstr("are two nodes"));
  }
  EXPECT_THAT(ImportTables({{"edges", "from,to\nZo\u00e9,Zo\u00fc\n"}}).summary,
              testing::Not(HasSubstr("are two nodes")));
}

TEST(Tables, TimesAreIntegersOrIsoDates) {
  const auto created = [](const std::string& times) {
    const Imported imported = ImportTables({{"edges", "source,target,time\n" + times}});
    return Vector(imported.graph.Neighbors(Ids{1}, {}, {.times = true}).created);
  };
  EXPECT_THAT(created("1,2,-5\n1,3,1700000000123\n"), ElementsAre(-5, 1700000000123));
  EXPECT_THAT(created("1,2,1970-01-02\n1,3,2024-02-29T12:30:15.9Z\n1,4,2024-02-29 "
                      "18:00:15+0530\n1,5,1969-12-31T23:59\n"),
              ElementsAre(86400, 1709209815, 1709209815, -60));
  EXPECT_TRUE(ImportTables({{"edges", "1 2 1082040961\n"}}).graph.info().temporal);
}

TEST(Tables, AnAmbiguousFileNamesThePlaceAndTheFlagThatSettlesIt) {
  struct Case {
    Files files;
    Names message;
    std::function<void(ImportOptions&)> settle;
  };
  const auto choose = [](Role role, const char* column) {
    return [=](ImportOptions& options) { options.columns[role] = {column}; };
  };
  for (const Case& test : std::vector<Case>{
           {{{"edges", "ann,bob\ncy,di\n"}},
            {"edges, line 1, column 1", "--header edges=no"},
            [](ImportOptions& o) { o.text[0].header = false; }},
           {{{"edges", "source;target;weight\n1;2;1,234\n"}},
            {"line 2, column 3", "--decimal"},
            [](ImportOptions& o) { o.text[0].decimal = Decimal::kComma; }},
           {{{"edges", "source,from,to\n1,2,3\n"}},
            {"line 1, column 2", "--source-column"},
            choose(Role::kSource, "FROM")},
           {{{"edges", "1,2,likes\n2,3,likes\n"}},
            {"line 1, column 3", "--type-column"},
            choose(Role::kType, "3")},
           {{{"edges", "from,to\n#sun,#rain\nsun,rain\n"}},
            {"line 2, column 1", "--comments none"},
            [](ImportOptions& o) { o.text[0].comments = ""; }},
           {{{"edges", "1,2\n2,3\n3,4\n1.2E+15,4\n"}},
            {"line 4, column 1", "--text-ids"},
            [](ImportOptions& o) { o.text_ids = true; }},
           {{{"edges", "1,2\n2,3\n3,4\n90\u00a0000,4\n"}},
            {"line 4, column 1", "--text-ids"},
            [](ImportOptions& o) { o.text_ids = true; }},
           {{{"edges", "from,to,time\n1,2,01/02/2024\n"}},
            {"line 2, column 3", "--time-column none"},
            choose(Role::kTime, "none")},
           {{{"edges", "from,to,time\n1,2,2024-01-02\n1,2,2024-01-03\n1,3,2024\n"}},
            {"line 4, column 3", "ISO"},
            choose(Role::kTime, "none")},
           {{{"edges", "1 2 1\n2 1 -1\n"}},
            {"line 2, column 3", "the edge from 2 to 1", "--weight-column none"},
            choose(Role::kEdgeFeature, "3")},
           {{{"edges", kLink}, {"nodes", "id,feat\n1,\"1,0\"\n2,\"0,1\"\n"}},
            {"column 2", "--decimal point"},
            [](ImportOptions& o) { o.text[1].decimal = Decimal::kPoint; }},
           {{{"edges", kLink}, {"nodes", "id,label,class\n1,a,b\n2,a,b\n"}},
            {"column 3", "--label-column"},
            choose(Role::kLabel, "class")},
           {{{"edges", kLink}, {"nodes", "id,split\n1,0\n2,2\n"}},
            {"line 2, column 2", "--split-values"},
            [](ImportOptions& o) { o.split_values = {"0", "1", "2"}; }},
           {{{"edges", "0,1\n"}, {"nodes", "id\n1\n0\n"}, {"features", "0.5,1\n1.5,2\n"}},
            {"features", "--match-rows"},
            [](ImportOptions& o) { o.match_rows = internal::MatchRows::kId; }}}) {
    SCOPED_TRACE(test.message.back());
    EXPECT_TRUE(Refused(test.files, test.message));
    ImportOptions options;
    test.settle(options);
    EXPECT_GT(ImportTables(test.files, options).graph.info().edges, 0);
  }
}

TEST(Tables, AWrongFileNamesThePlaceAndTheCause) {
  EXPECT_TRUE(Refused({{"edges", "from,to,weight\na,b,NaN\n"}},
                      {"line 2, column 3", "the edge from \"a\" to \"b\""}));
  EXPECT_TRUE(Refused({{"edges", kLink}, {"nodes", "id,a\n1,2\n2,-inf\n"}},
                      {"line 3, column 2", "node 2", "infinite"}));
  EXPECT_TRUE(Refused({{"edges", kLink}, {"nodes", "id,a\n1,\"1 2 3\"\n2,\"1 2\"\n3,\"1 2 3\"\n"}},
                      {"line 3", "2 items"}));
  EXPECT_TRUE(Refused({{"edges", kLink}, {"nodes", "id\n1\n2\n\n1\n"}},
                      {"nodes, line 5", "twice", "nodes, line 2"}));
  EXPECT_TRUE(Refused({{"edges", "source,target\n1,2\n3\n4,5\n"}}, {"line 3, column 2"}));
  EXPECT_TRUE(Refused({{"edges", "5\n1,2\n3,4\n4,5\n"}}, {"line 1, column 2"}));
  EXPECT_TRUE(Refused({{"edges", "source,target\n1,2\n3,4,5\n4,5\n"}}, {"line 3", "3 cells"}));
  EXPECT_TRUE(Refused({{"edges", "source,target\n1,2\n\"3,4\n4,5\n"}},
                      {"line 3, column 1", "never closed"}));
  EXPECT_TRUE(Refused({{"edges", "0,1\n"}, {"features", "0.5\n1.5\n"}, {"labels", "label\nx\n"}},
                      {"1 row", "has 2"}));
  EXPECT_TRUE(Refused({{"edges", ""}}, {"no rows"}));
  EXPECT_TRUE(Refused({{"edges", "PAR1\x15\x04"}}, {"Parquet"}));
  EXPECT_TRUE(Refused({{"edges", Packed({{"xl/workbook.xml", "<"}}, "zip")}}, {"spreadsheet"}));
  EXPECT_TRUE(Refused({{"edges", kLink}}, {"--label-column kind"},
                      {.columns = {{Role::kLabel, {"kind"}}}}));
  std::string packed = Gzipped(kLink);
  EXPECT_TRUE(Refused({{"edges", packed.substr(0, packed.size() - 3)}}, {"damaged"}));
  packed[packed.size() - 6] ^= 1;
  EXPECT_TRUE(Refused({{"edges", packed}}, {"damaged"}));
}

// The file is cut into blocks for several threads, and a cut must not fall within a quoted cell.
TEST(Tables, ALargeFileKeepsItsRowsAndLineNumbers) {
  constexpr int kRows = 6000;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): tests repeat.
  std::string text = "source,target,note\r\n";
  Names notes;
  int lines = 1;
  for (int row = 0; row < kRows; ++row, lines += 3) {
    notes.push_back(Text("#", std::string(random() % 400, 'x'), "\n", row, ",0,\"\n."));
    const size_t quote = notes.back().find('"');
    text += Text(row, ",0,\"", std::string(notes.back()).insert(quote, "\""), "\"\r\n");
    if (row % 50 == 0) text += (++lines, "# a lone \" in a comment\r\n");
  }
  std::vector<EdgeId> edges;
  edges.reserve(kRows);
  for (NodeId row = 0; row < kRows; ++row) edges.push_back({row, 0});
  Names stored;
  ImportTables({{"edges", text}}, {.structural_features = false})
      .graph.ReadEdgeFeatures(edges, {{"note", &stored}});
  EXPECT_EQ(stored, notes);
  EXPECT_TRUE(Refused({{"edges", text + "1,,\n"}}, {Text("line ", lines + 1, ", column 2")}));
}

TEST(Tables, LimitsAreStated) {
  std::string wide = "1,2";
  for (int i = 0; i < (1 << 20); ++i) wide += ',';
  ImportOptions options;
  options.text[0].separator = ',';
  EXPECT_TRUE(Refused({{"edges", wide}}, {"line 1", "1048576 columns"}, options));
  const std::string blank(2000, '\n');
  for (const std::string& packed :
       {Gzipped(kLink + blank), Packed({{"a", kLink + blank}}, "zip")}) {
    EXPECT_TRUE(
        Refused({{"edges", packed}}, {"1000 bytes", "--max-unpacked"}, {.max_unpacked = 1000}));
  }
  std::string endless;
  const std::string part = Gzipped(std::string(size_t{1} << 20, '1'));
  for (int i = 0; i < 300; ++i) endless += part;
  EXPECT_TRUE(Refused({{"edges", endless}}, {"line 1", "256 MiB"}));
}

}  // namespace
}  // namespace gannet::test
