// What a column of labels means, and that no input repeats it.

#include "base/fail.h"
#include "tests/datasets/importing.h"

namespace gannet::test {
namespace {

using internal::LabelKind;
using internal::Spellings;
using internal::Text;
using testing::IsNan;

Files Labelled(const Names& labels) {
  std::string nodes = "id;x;label\n";
  for (size_t id = 0; id < labels.size(); ++id) nodes += Text(id, ";", id, ".5;", labels[id], "\n");
  return {{"edges", "0,1\n"}, {"nodes", nodes}};
}

Names LabelsFrom(int count, const std::function<std::string(int)>& label) {
  Names labels(count);
  for (int i = 0; i < count; ++i) labels[i] = label(i);
  return labels;
}

TEST(Labels, FractionsAreNumbers) {
  const Imported imported = ImportTables(Labelled({"0,25", "-1", "NA", "123456789,5"}));
  EXPECT_THAT(imported.classes(), testing::IsEmpty());
  EXPECT_THAT(imported.graph.NodeFeatures<double>(Ids{0, 1, 2, 3}, "label"),
              ElementsAre(0.25, -1, IsNan(), 123456789.5));
  EXPECT_THAT(ImportTables(Labelled({"0.5", "1.5"}), {.label_kind = LabelKind::kClass}).classes(),
              ElementsAre("0.5", "1.5"));
  EXPECT_TRUE(
      Refused(Labelled({"1", "many"}), {"line 3", "\"many\""}, {.label_kind = LabelKind::kNumber}));
}

TEST(Labels, ManyWholeNumbersAreNeverTakenForClassesUnasked) {
  const auto classes = [](int count, const std::function<std::string(int)>& label,
                          const ImportOptions& options = {}) {
    return ImportTables(Labelled(LabelsFrom(count, label)), options).classes().size();
  };
  EXPECT_EQ(classes(200, [](int i) { return Text(i % 40); }), 40);
  EXPECT_EQ(classes(200, [](int i) { return Text(30000 + 17 * i); }), 0);
  const auto visits = [](int i) { return Text(3 * (i % 60)); };
  EXPECT_TRUE(
      Refused([&] { classes(200, visits); }, {"--label-kind number", "--label-kind class"}));
  EXPECT_EQ(classes(200, visits, {.label_kind = LabelKind::kNumber}), 0);
  EXPECT_EQ(classes(200, visits, {.label_kind = LabelKind::kClass}), 60);
  EXPECT_TRUE(Refused([&] { classes(200, [](int i) { return i == 7 ? "low" : Text(i, ".5"); }); },
                      {"line 9", "\"low\""}));
}

TEST(Labels, TakeTheDecimalMarkOfTheirTable) {
  const auto income = [](const char* nodes) {
    return ImportTables({{"edges", "1,2\n"}, {"nodes", nodes}}, {.label_kind = LabelKind::kNumber})
        .Features({"1"}, "label");
  };
  EXPECT_THAT(income("id;x;label\n1;0,5;51.441\n2;1,5;48.867\n"), ElementsAre(51441));
  EXPECT_THAT(income("id;x;label\n1;0.5;51,441\n2;1.5;48,867\n"), ElementsAre(51441));
  EXPECT_TRUE(Refused([&] { income("id;label\n1;51,441\n2;48,867\n"); }, {"--decimal"}));
}

TEST(Labels, AnEmptySplitColumnLeavesTheSplitToBeDrawn) {
  EXPECT_THAT(
      ImportTables({{"edges", "1,2\n"}, {"nodes", "id,label,split\n1,a,\n2,b,\n"}}).Split("train"),
      ElementsAre("1", "2"));
}

TEST(Labels, AWordThatMayMeanNoneIsRefused) {
  const Files files = Labelled({"1", "2", "unknown", "1"});
  EXPECT_TRUE(Refused(files, {"line 4", "--missing-labels unknown", "--missing-labels ''"}));
  EXPECT_THAT(ImportTables(files, {.missing_labels = Names{"unknown"}}).classes(),
              ElementsAre("1", "2"));
  EXPECT_THAT(ImportTables(files, {.missing_labels = Names{}}).classes(),
              ElementsAre("1", "2", "unknown"));
  EXPECT_THAT(ImportTables(Labelled({"0", "1", "-100"})).classes(), ElementsAre("0", "1"));
  EXPECT_THAT(ImportTables(Labelled({"-2", "-1", "0"})).classes(), ElementsAre("-2", "-1", "0"));
}

TEST(Labels, TwoSpellingsAreOneClassOrTwoAsAsked) {
  const Files files = Labelled({"HAM", "ham", "spam", "ham"});
  EXPECT_TRUE(Refused(files, {"--spellings keep", "--spellings merge"}));
  EXPECT_THAT(ImportTables(files, {.spellings = Spellings::kMerge}).classes(),
              ElementsAre("ham", "spam"));
  EXPECT_THAT(ImportTables(files, {.spellings = Spellings::kKeep}).classes(),
              ElementsAre("HAM", "ham", "spam"));
  EXPECT_THAT(ImportTables(Labelled({"e\u0301", "\u00e9", "\u00fc"})).classes(),
              ElementsAre("\u00e9", "\u00fc"));

  const Files types{{"edges", "source,target,type\n1,2,Likes\n2,3,likes\n"}};
  EXPECT_TRUE(Refused(types, {"two types", "--spellings"}));
  EXPECT_EQ(ImportTables(types, {.spellings = Spellings::kMerge}).graph.info().edges_by_type.size(),
            1);
}

TEST(Labels, ANameForEachNodeIsNoClass) {
  const Files files = Labelled({"north", "east", "south", "west"});
  const Imported imported = ImportTables(files);
  EXPECT_EQ(std::ranges::count(imported.graph.info().node_features, "label", &FeatureInfo::name),
            0);
  EXPECT_THAT(imported.Strings({"1"}, "label text"), ElementsAre("east"));
  EXPECT_EQ(ImportTables(files, {.columns = {{Role::kLabel, {"label"}}}}).classes().size(), 4);
}

TEST(Labels, MayComeAsARowForEachClass) {
  const Imported imported =
      ImportTables({{"edges", "1,2\n3,4\n"}, {"labels", "1,1\n3,1\n1,2\n2,2\n4,3\n2,3\n"}});
  EXPECT_THAT(imported.Features({"1", "2", "3", "4"}, "label"),
              ElementsAre(1, 1, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1));
  std::string one_repeat = "id,label\n7,b\n";
  for (int id = 0; id < 30; ++id) one_repeat += Text(id, ",a\n");
  EXPECT_TRUE(Refused({{"edges", "1,2\n"}, {"labels", one_repeat}}, {"node 7", "twice"}));
}

TEST(Labels, OfEdgesAreClassesOrNumbers) {
  const Files files{{"edges", "source,target,sign,stars,split\n1,2,-1,4.5,train\n1,3,1,,test\n"}};
  const auto import = [&](const char* column) {
    return ImportTables(files, {.columns = {{Role::kEdgeLabel, {column}}},
                                .build = {.rules = {.undirected = true}}});
  };
  const Imported signs = import("sign");
  EXPECT_THAT(signs.graph.EdgeFeatureInfo("label").classes, ElementsAre("-1", "1"));
  EXPECT_THAT(signs.EdgeValues("1", "label"), ElementsAre(0, 1));
  EXPECT_THAT(signs.EdgeValues("3", "split"), ElementsAre(2));
  EXPECT_THAT(import("stars").EdgeValues("1", "label"), ElementsAre(4.5, IsNan()));
  EXPECT_THAT(import("stars").EdgeValues("1", "features"), ElementsAre(-1, 1));

  const ImportOptions summed{.build = {.rules = {.merge = Merge::kSum}}};
  const Imported same =
      ImportTables({{"edges", "source,target,x,split\n1,2,1,val\n1,2,2,val\n"}}, summed);
  EXPECT_THAT(same.EdgeValues("1", "features"), ElementsAre(3));
  EXPECT_THAT(same.EdgeValues("1", "split"), ElementsAre(1));
  EXPECT_TRUE(Refused({{"edges", "source,target,split\n1,2,val\n1,2,test\n"}},
                      {"\"split\"", "differ"}, summed));
}

TEST(Labels, ACopyIsNoInputUnlessItIsAskedFor) {
  std::string nodes = "id,x,code,is_spam,verdict,plan\n";
  std::string labels = "id,kind\n";
  for (int id = 0; id < 60; ++id) {
    const char* kind = std::array{"ham", "spam", "news"}[id % 3];
    nodes += Text(id, ",", id % 7, ",", id % 3, ",", id % 3 == 1, ",", kind, ",p", id % 3, "\n");
    labels += Text(id, ",", kind, "\n");
  }
  const Files files{{"edges", "0,1\n"}, {"nodes", nodes}, {"labels", labels}};
  const Imported imported = ImportTables(files);
  EXPECT_THAT(imported.Inputs(), ElementsAre("x"));
  for (const char* copy : {"code", "is_spam", "verdict"}) {
    EXPECT_TRUE(imported.graph.NodeFeatureInfo(copy).withheld) << copy;
    EXPECT_THAT(imported.summary, HasSubstr(Text('"', copy, "\" repeats the label")));
  }
  // A category of its own that happens to settle the class is a finding, not a leak.
  EXPECT_FALSE(imported.graph.NodeFeatureInfo("plan").withheld);
  EXPECT_THAT(ImportTables(files, {.columns = {{Role::kFeature, {"x", "is_spam"}}}}).Inputs(),
              ElementsAre("x", "is_spam"));

  const Imported incomes = ImportTables({{"edges", "1,2\n"},
                                         {"nodes", "id,x,income\n1,1,7.5\n2,2,8.5\n"},
                                         {"labels", "id,income\n1,7.5\n2,8.5\n"}});
  EXPECT_THAT(incomes.Inputs(), ElementsAre("x"));
}

}  // namespace
}  // namespace gannet::test
