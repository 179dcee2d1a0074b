// Parquet is written and read back in this process, which also holds gRPC, and so under the
// sanitizers too. tests/python/columnar has the files that other programs write.

#include "columnar/plugins.h"
#include "tests/datasets/importing.h"

namespace gannet::test {
namespace {

std::unique_ptr<internal::ParquetWriter> WriterTo(std::string& file, const Row& model) {
  return internal::LoadArrowPlugin("this test writes Parquet")
      .write_parquet("out", model, [&file](std::string_view bytes) { file += bytes; });
}

std::string AsParquet(const std::vector<Row>& rows) {
  std::string file;
  const auto writer = WriterTo(file, rows[0]);
  for (const Row& row : rows) writer->Add(row);
  writer->Finish();
  return file;
}

std::string ParquetChain(int64_t edges) {
  std::vector<Row> rows;
  rows.reserve(edges);
  for (int64_t i = 0; i < edges; ++i) {
    rows.push_back({{"source", i}, {"target", i + 1}, {"type", std::string(1 + i % 2, 'a')}});
  }
  return AsParquet(rows);
}

TEST(Parquet, RowsThatWereWrittenImportAsTheirCsv) {
  const Names classes{"ham", "spam"};
  const std::string nodes = AsParquet({{{"id", std::string("ann")},
                                        {"age", int64_t{34}},
                                        {"tags", Names{"x", "y"}},
                                        {"scores", NumberList{{0.25F, 0.75F}, "p_", classes}}},
                                       {{"id", std::string("bob")},
                                        {"age", int64_t{-2}},
                                        {"tags", Names{"y"}},
                                        {"scores", NumberList{{0.1F}, "p_"}}}});
  const std::string edges = "source,target\nann,bob\n";
  const Imported imported = ImportTables({{"edges", edges}, {"nodes", nodes}});
  EXPECT_THAT(imported.Features({"ann"}), ElementsAre(34, 0.25, 0.75));
  const std::string csv =
      "id,age,tags,p_ham,p_spam\nann,34,\"['x', 'y']\",0.25,0.75\nbob,-2,['y'],0.1,\n";
  EXPECT_EQ(imported.identity(), ImportTables({{"edges", edges}, {"nodes", csv}}).identity());
}

TEST(Parquet, TheWriterRefusesWhatAFileCannotHold) {
  std::string file;
  const Row model{{"id", std::string("ann")}};
  const auto refused = [&](const Row& row, const char* words) {
    return Refused([&] { WriterTo(file, model)->Add(row); }, {words});
  };
  EXPECT_TRUE(refused({{"id", std::string("\xff")}}, "not UTF-8"));
  EXPECT_TRUE(refused({{"id", int64_t{7}}}, "several types"));
  EXPECT_TRUE(refused({model[0], {"extra", 1.0F}}, "more cells"));
}

TEST(Parquet, AnUnfinishedFileHasNoFooter) {
  std::string file;
  const Row row{{"source", int64_t{1}}, {"target", int64_t{2}}};
  WriterTo(file, row)->Add(row);
  EXPECT_EQ(file, "PAR1");
}

TEST(Parquet, AFailureToWriteKeepsItsOwnMessage) {
  const auto full = [](std::string_view) { throw Error(ErrorCode::kInternal, "the disk is full"); };
  const auto write = [&] {
    internal::LoadArrowPlugin("").write_parquet("out", {{"id", int64_t{1}}}, full)->Finish();
  };
  EXPECT_TRUE(Refused(write, {"the disk is full"}));
}

TEST(Parquet, ManyBatchesKeepEveryRow) {
  const Imported imported = ImportFile("links", ParquetChain(40'000));
  EXPECT_EQ(imported.graph.info().edges, 40'000);
  EXPECT_THAT(imported.NeighborsOf("39999"), ElementsAre("40000"));
}

// A byte that nothing checks, such as one in the writer's name, may still give the graph.
TEST(Parquet, AChangedByteIsRefusedOrHarmless) {
  const std::string file = ParquetChain(20);
  int refusals = 0;
  for (size_t at = 0; at < file.size(); at += 5) {
    std::string changed = file;
    changed[at] = static_cast<char>(~changed[at]);
    try {
      EXPECT_EQ(ImportFile("links", changed).graph.info().edges, 20) << at;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("links")) << at;
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 20);
}

}  // namespace
}  // namespace gannet::test
