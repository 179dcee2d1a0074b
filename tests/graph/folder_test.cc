// A graph's folder: who may read it, what may replace it, and what happens when something does.

#include <sys/stat.h>
#include <unistd.h>

#include "base/publish.h"
#include "gannet/datasets.h"
#include "tests/support/programs.h"

namespace gannet::test {
namespace {

struct stat StatusOf(const fs::path& path) {
  struct stat status{};
  EXPECT_EQ(stat(path.c_str(), &status), 0) << path;
  return status;
}

fs::path Generated(uint64_t seed, int64_t nodes = 3000) {
  fs::path folder = NewPath();
  GenerateGraph(folder, {.nodes = nodes, .edges = 0, .features = 8, .seed = seed});
  return folder;
}

TEST(Folder, KeepsItsModeWhenAGraphFillsOrReplacesIt) {
  const fs::path source = Store({{0, 1}});
  const fs::path folder = NewPath();
  fs::create_directory(folder);
  SetMode(folder, 0700);
  ASSERT_EQ(Gannet({"import", source, "-o", folder}).status, 0);
  EXPECT_EQ(ModeOf(folder), 0700);
  EXPECT_EQ(ModeOf(folder / kShard) & 0222, 0);

  SetMode(folder / kShard, 0400);
  ASSERT_EQ(Gannet({"import", source, "--shards", "2", "-o", folder, "--force"}).status, 0);
  EXPECT_EQ(ModeOf(folder), 0700);
  EXPECT_EQ(ModeOf(folder / kShard), 0400);
  EXPECT_EQ(ModeOf(folder / "shard-0001.gannet"), 0400);

  const fs::path copy = NewPath();
  ASSERT_EQ(Gannet({"import", folder, "-o", copy}).status, 0);
  EXPECT_EQ(ModeOf(copy), 0700);
  EXPECT_TRUE(Refuses(2, "is being read", {"import", folder, "-o", folder, "--force"}));
}

TEST(Folder, KeepsItsGroup) {
  constexpr gid_t kGroup = 4321;
  const fs::path folder = Store({{0, 1}});
  if (chown(folder.c_str(), geteuid(), kGroup) != 0) {
    GTEST_SKIP() << "this user cannot give a folder to another group";
  }
  SetMode(folder, 0750);
  ASSERT_EQ(Gannet({"import", Store({{1, 2}}), "-o", folder, "--force"}).status, 0);
  EXPECT_EQ(StatusOf(folder).st_gid, kGroup);
  EXPECT_EQ(ModeOf(folder), 0750);
}

TEST(Folder, TheShellsOwnStaysTheOneThatItIs) {
  const fs::path folder = NewPath();
  fs::create_directory(folder);
  const ino_t inode = StatusOf(folder).st_ino;
  for (const NodeId target : {1, 2}) {
    const auto result = GannetAfter("cd " + folder.string(),
                                    {"import", Store({{0, target}}), "-o", ".", "--force"});
    ASSERT_EQ(result.status, 0) << result.output;
    EXPECT_EQ(StatusOf(folder).st_ino, inode);
    EXPECT_THAT(NamesIn(folder), ElementsAre("manifest.gannet", kShard));
    EXPECT_THAT(Graph::Open(folder).Nodes(), ElementsAre(0, target));
  }
}

TEST(Folder, AFileOfTheUsersIsNotTakenForAGraphs) {
  const fs::path folder = NewPath();
  Write(folder / "notes.gannet", "mine");
  EXPECT_TRUE(Refuses(1, "notes.gannet", {"import", Store({{0, 1}}), "-o", folder, "--force"}));
  EXPECT_EQ(Read(folder / "notes.gannet"), "mine");
}

TEST(Folder, AFileThatIsOverwrittenInUseGivesDataLoss) {
  // As long as the first, and shorter than it.
  for (const fs::path& other : {Generated(2), Generated(2, 10)}) {
    const fs::path folder = Generated(1);
    const ServerProcess server(folder, "0");
    const std::array graphs{Graph::Open(folder),
                            Graph::Connect({server.address}, {.cache_bytes = 0})};
    const auto read = [](const Graph& graph) { return graph.NodeFeatures(Ids{2999}, "features"); };
    const Array<float> before = read(graphs[0]);

    Overwrite(folder / kShard, Read(folder / kShard));
    for (const Graph& graph : graphs) EXPECT_EQ(read(graph), before);

    Overwrite(folder / kShard, Read(other / kShard));
    for (const Graph& graph : graphs) {
      EXPECT_TRUE(Fails(ErrorCode::kDataLoss, "was overwritten", [&] { read(graph); }));
    }
  }
}

TEST(Drafts, OfTwoForOneNewFileTheSlowerIsRefused) {
  const fs::path file = NewPath() / "out.csv";
  internal::DraftFile quick(file);
  internal::DraftFile slow(file);
  quick.Append("quick");
  slow.Append("slow");
  quick.PublishAsNew();
  EXPECT_TRUE(Fails(ErrorCode::kAlreadyExists, "out.csv", [&] { slow.PublishAsNew(); }));
  EXPECT_EQ(Read(file), "quick");
}

TEST(Drafts, ThatAKilledProcessLeftAreReclaimedAndLiveOnesAreNot) {
  const fs::path parent = NewPath();
  const internal::TemporaryFolder live(parent);
  Write(live.path() / "data", "in use");
  Write(parent / ".gannet-staging-killed/data", "left");
  GenerateGraph(parent / "graph", {.nodes = 2, .edges = 2, .features = 1});
  EXPECT_THAT(NamesIn(parent), ElementsAre(live.path().filename().string(), "graph"));
}

}  // namespace
}  // namespace gannet::test
