// A server that moves to a new graph.

#include <atomic>
#include <csignal>
#include <thread>

#include "tests/serving/support.h"

namespace gannet::test {
namespace {

// Node 0 has an edge to each of the nodes 1 to `size`.
fs::path Star(int size, int shards = 1) {
  std::vector<NewEdge> edges;
  for (int target = 1; target <= size; ++target) edges.push_back({0, target});
  return Store(edges, shards);
}

int64_t SizeOfStar(const Graph& graph) { return graph.Degrees(Ids{0})[0]; }

TEST(Generations, NoCallIsDroppedAndEachClientKeepsItsGraph) {
  const Server server(Star(1));
  std::atomic<bool> done = false;
  std::atomic<int> calls = 0;
  std::vector<std::thread> clients;
  for (int size = 1; size <= 4; ++size) {
    if (size > 1) server.Reload(Star(size));
    clients.emplace_back([&, size, graph = Graph::Connect({server.address()})] {
      while (!done) {
        EXPECT_EQ(SizeOfStar(graph), size);
        ++calls;
      }
    });
    EXPECT_TRUE(Eventually([&, before = calls.load()] { return calls > before + 50; }));
  }
  done = true;
  for (std::thread& client : clients) client.join();
}

TEST(Generations, AClientTakesTheNewestGraphThatAllServersHold) {
  const fs::path old = Star(2, 2);
  const fs::path next = Star(3, 2);
  const Server first(old, {.shards = {0}});
  const Server second(old, {.shards = {1}});
  const auto size_now = [&] {
    return SizeOfStar(Graph::Connect({first.address(), second.address()}));
  };
  first.Reload(next);
  EXPECT_EQ(size_now(), 2);
  second.Reload(next);
  EXPECT_EQ(size_now(), 3);
  first.Reload();
  second.Reload();
  EXPECT_EQ(size_now(), 2);
}

TEST(Generations, AGraphThatIsNoLongerKeptIsRefused) {
  const Server server(Star(1), {.keep_earlier = std::chrono::seconds(0)});
  const Graph old = Graph::Connect({server.address()});
  server.Reload(Star(2));
  EXPECT_TRUE(Fails(ErrorCode::kFailedPrecondition, "now holds a different graph",
                    [&] { SizeOfStar(old); }));
}

TEST(Generations, SighupOpensTheFolderAgainUnlessItIsBroken) {
  const fs::path link = NewPath();
  const auto point_at = [&](const fs::path& folder) {
    fs::remove(link);
    fs::create_directory_symlink(folder, link);
  };
  point_at(Star(1));
  internal::Process server({GANNET_PROGRAM, "serve", link, "--listen", "127.0.0.1:0"},
                           {.merge_errors = true});
  const auto await = [&](const std::string& words) {
    std::string line;
    while (line.find(words) == std::string::npos)
      line = server.ReadLine(kPatience).value_or(words + "?");
    return line;
  };
  const std::string address = await("listening on ").substr(std::string("listening on ").size());
  const Graph old = Graph::Connect({address});

  const fs::path broken = Star(2);
  fs::remove(broken / kShard);
  point_at(broken);
  server.Signal(SIGHUP);
  EXPECT_THAT(await("still serving"), HasSubstr(kShard));
  EXPECT_EQ(SizeOfStar(Graph::Connect({address})), 1);

  point_at(Star(3));
  server.Signal(SIGHUP);
  await("now serving");
  EXPECT_EQ(SizeOfStar(Graph::Connect({address})), 3);
  EXPECT_EQ(SizeOfStar(old), 1);
}

}  // namespace
}  // namespace gannet::test
