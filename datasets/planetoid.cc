#include "datasets/planetoid.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <span>
#include <sstream>

#include "base/fail.h"
#include "datasets/pickle.h"
#include "graph_engine/dtype.h"

namespace gannet::internal {
namespace {

using Paper = CitationGraph::Paper;

constexpr int64_t kMostPapers = int64_t{1} << 24;
constexpr int64_t kMostGaps = 8;  // In the test range, for each byte of its list.

// The state of a NumPy array is (version, shape, dtype, Fortran order, bytes).
template <class T>
std::vector<T> Numbers(const PickleValue& array) {
  static const std::map<std::string_view, DType> kTypes{{"i4", DType::kInt32},
                                                        {"i8", DType::kInt64},
                                                        {"f4", DType::kFloat32},
                                                        {"f8", DType::kFloat64}};
  const PickleValue& state = array.State();
  const auto type = kTypes.find(state[2].Arguments()[0].Bytes());
  if (type == kTypes.end() || state[2].State()[1].Bytes() != "<" || state[3].Integer() != 0) {
    BadPickle("an array is not of little-endian 32-bit or 64-bit numbers in row order");
  }
  const std::string_view bytes = state[4].Bytes();
  std::vector<T> numbers(bytes.size() / SizeOf(type->second));
  ConverterFor(type->second, DTypeOf<T>())(reinterpret_cast<const std::byte*>(bytes.data()),
                                           reinterpret_cast<std::byte*>(numbers.data()),
                                           std::ssize(numbers));
  return numbers;
}

// A SciPy CSR matrix, whose row i belongs to nodes[i].
void ReadWords(const PickleValue& matrix, std::span<const NodeId> nodes, CitationGraph& graph) {
  const PickleValue& state = matrix.State();
  graph.vocabulary = state.Field("_shape")[1].Integer();
  const auto offsets = Numbers<int64_t>(state.Field("indptr"));
  const auto words = Numbers<int64_t>(state.Field("indices"));
  const auto counts = Numbers<float>(state.Field("data"));
  if (offsets.size() != nodes.size() + 1 || offsets[0] != 0 || !std::ranges::is_sorted(offsets) ||
      offsets.back() != std::ssize(words) || words.size() != counts.size()) {
    BadPickle("the parts of the sparse matrix do not fit each other or the list of nodes");
  }
  for (size_t row = 0; row < nodes.size(); ++row) {
    Paper& paper = graph.papers[nodes[row]];
    paper.words.assign(words.begin() + offsets[row], words.begin() + offsets[row + 1]);
    paper.counts.assign(counts.begin() + offsets[row], counts.begin() + offsets[row + 1]);
  }
}

// One-hot rows.
void ReadOneHotLabels(const PickleValue& array, std::span<const NodeId> nodes,
                      CitationGraph& graph) {
  const auto hot = Numbers<double>(array);
  const int64_t classes = array.State()[1][1].Integer();
  if (hot.empty() || classes > std::ssize(hot) || classes < 1 ||
      std::ssize(hot) != classes * std::ssize(nodes)) {
    BadPickle("the labels do not fit the list of nodes");
  }
  for (int64_t i = 0; i < std::ssize(hot); ++i) {
    if (hot[i] != 0) graph.papers[nodes[i / classes]].label = static_cast<int32_t>(i % classes);
  }
  while (std::ssize(graph.classes) < classes) graph.classes.push_back(Text(graph.classes.size()));
}

// A dict from each node to a list of its neighbours.
void ReadCitations(const PickleValue& lists, CitationGraph& graph) {
  // A pickle can refer to one list many times, and so describe more edges than it has bytes.
  std::set<const PickleValue*> seen;
  for (size_t i = 0; i < lists.Items().size(); i += 2) {
    if (!lists[i + 1].Items().empty() && !seen.insert(&lists[i + 1]).second)
      BadPickle("two nodes share one list");
    for (const PickleValue* target : lists[i + 1].Items()) {
      graph.citations.push_back({lists[i].Integer(), target->Integer()});
    }
  }
}

int64_t Rows(const PickleValue& array) {
  const int64_t rows = array.State()[1][0].Integer();
  // Each row has at least a byte, which bounds what is allocated for them.
  RequireInRange("the number of rows", rows, 1,
                 std::min(kMostPapers, std::ssize(array.State()[4].Bytes())));
  return rows;
}

}  // namespace

CitationGraph ReadPlanetoid(const std::string& name, const SourceFiles& files) {
  const auto read = [&](const char* part, const auto& use) {
    const std::string file = Text("ind.", name, ".", part);
    try {
      use(files.at(file));
    } catch (const Error& error) {
      Fail(ErrorCode::kDataLoss, file, ": ", error.what());
    }
  };
  const auto unpickle = [&](const char* part, const auto& use) {
    read(part, [&](const std::string& bytes) { use(Pickle(bytes).root()); });
  };

  CitationGraph graph;
  std::vector<NodeId> others;
  unpickle("y", [&](const PickleValue& y) { graph.train_size = Rows(y); });
  unpickle("ally", [&](const PickleValue& y) { others.resize(Rows(y)); });
  Require(graph.train_size <= std::ssize(others), "ind.", name, ".y has more rows than ind.", name,
          ".ally");
  std::iota(others.begin(), others.end(), 0);
  read("test.index", [&](const std::string& text) {
    std::istringstream lines(text);
    for (NodeId node = 0; lines >> node; graph.test.push_back(node)) {
      RequireInRange("a test node", node, std::ssize(others),
                     std::ssize(others) + kMostGaps * std::ssize(text));
    }
    Require(lines.eof() && !graph.test.empty(), "line ", graph.test.size() + 1, " is not a node");
  });
  // CiteSeer's test range skips some ids. Those papers stay, without words or a label.
  graph.papers.resize(std::ranges::max(graph.test) + 1);
  unpickle("allx", [&](const PickleValue& x) { ReadWords(x, others, graph); });
  unpickle("tx", [&](const PickleValue& x) { ReadWords(x, graph.test, graph); });
  unpickle("ally", [&](const PickleValue& y) { ReadOneHotLabels(y, others, graph); });
  unpickle("ty", [&](const PickleValue& y) { ReadOneHotLabels(y, graph.test, graph); });
  unpickle("graph", [&](const PickleValue& lists) { ReadCitations(lists, graph); });
  return graph;
}

}  // namespace gannet::internal
