// What a GPU derives from a graph with LibTorch's operators, against plain loops.

#include "ops/structure.h"

#include <ATen/ATen.h>

#include <map>

#include "gannet/adam.h"
#include "gannet/embeddings.h"
#include "ops/dispatch.h"
#include "ops/merged_matrix.h"
#include "ops/plan.h"
#include "ops/segments.h"
#include "tests/nn/reference.h"
#include "tests/support/model_graph.h"

namespace gannet::test {
namespace {

using internal::kLongestTask;
using internal::Pattern;

// Graphs with no rows, no edges, loops, repeats, and rows around the length of a task.
void ForRandomPatterns(const std::function<void(const Pattern& host, const Pattern& sent)>& check) {
  constexpr std::array<int64_t, 9> kLengths{0, 0, 1, 2, 5, 127, 128, 129, 300};
  Dice dice(19);
  for (int64_t round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    std::vector<Ids> rows(round % 7);
    const int64_t columns = std::ssize(rows) + 1 + dice.Below(3) * dice.Below(200);
    for (Ids& row : rows) {
      row.resize(kLengths[dice.Below(round < 14 ? 3 : kLengths.size())]);
      for (int64_t& column : row) column = dice.Below(columns);
    }
    const Adjacency graph = FromRows(rows, columns);
    Pattern host{graph.offsets(), graph.columns(), columns};
    host.loops = internal::CountLoops(host);
    check(host, {OnDevice(host.offsets), OnDevice(host.columns), columns, host.loops});
  }
}

void ExpectSameTensors(const Tensors& got, const Tensors& truth) {
  ASSERT_EQ(got.size(), truth.size());
  for (size_t i = 0; i < got.size(); ++i) {
    ASSERT_EQ(got[i].scalar_type(), truth[i].scalar_type()) << i;
    EXPECT_TRUE(got[i].is_contiguous() && got[i].cpu().equal(truth[i])) << i;
  }
}

Ids ListOf(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.cpu().to(at::kLong).contiguous();
  return {plain.data_ptr<int64_t>(), plain.data_ptr<int64_t>() + plain.numel()};
}

TEST(DeviceStructure, EqualsTheHosts) {
  const auto all = [](const internal::StructureBuilder& builder, const Pattern& graph) {
    Tensors results = builder.transposed(graph);
    results.push_back(builder.row_of_each_edge(graph));
    for (const Pattern& made : {builder.with_self_loops(graph), builder.self_loop_sources(graph)}) {
      results.insert(results.end(), {made.offsets, made.columns, at::tensor(made.num_columns)});
    }
    return results;
  };
  ForRandomPatterns([&](const Pattern& host, const Pattern& sent) {
    ExpectSameTensors(all(internal::DeviceStructure(), sent), all(internal::HostStructure(), host));
  });
}

TEST(DeviceStructure, APlanHasEachRowsPartsLongestFirstAndPaddingThatTouchesNoRow) {
  ForRandomPatterns([](const Pattern& host, const Pattern& sent) {
    const at::Tensor tasks = internal::PlanTasks(sent.offsets, sent.num_edges());
    const at::Tensor splits = internal::PlanSplitRows(sent.offsets, sent.num_edges());
    const int64_t room = tasks.size(0) - host.num_rows() + splits.size(0);

    const Ids offsets = ListOf(host.offsets);
    std::vector<Ids> parts;
    std::vector<Ids> split_rows;
    int64_t slot = 0;
    for (int64_t row = 0; row < host.num_rows(); ++row) {
      const int64_t end = offsets[row + 1];
      if (end - offsets[row] <= kLongestTask) {
        parts.push_back({row, offsets[row], end, -1});
        continue;
      }
      const int64_t first_slot = slot;
      for (int64_t begin = offsets[row]; begin < end; begin += kLongestTask) {
        parts.push_back({row, begin, std::min(begin + kLongestTask, end), slot++});
      }
      split_rows.push_back({row, first_slot, slot});
    }
    std::ranges::stable_sort(parts, {}, [](const Ids& part) { return part[1] - part[2]; });

    ASSERT_GE(tasks.size(0), std::ssize(parts));
    for (int64_t i = 0; i < tasks.size(0); ++i) {
      const Ids padding{host.num_rows() - 1, host.num_edges(), host.num_edges(), slot};
      EXPECT_EQ(ListOf(tasks[i]), i < std::ssize(parts) ? parts[i] : padding);
      if (i >= std::ssize(parts)) ++slot;
    }
    EXPECT_LE(slot, room);
    ASSERT_GE(splits.size(0), std::ssize(split_rows));
    for (int64_t i = 0; i < splits.size(0); ++i) {
      const Ids got = ListOf(splits[i].narrow(0, 0, 3));
      EXPECT_TRUE(i < std::ssize(split_rows) ? got == split_rows[i] : got[1] == got[2]) << i;
    }
  });
}

TEST(DeviceStructure, AMergedMatrixHasEachCellOnceWithItsRepeatsAddedUp) {
  ForRandomPatterns([](const Pattern& host, const Pattern& sent) {
    if (host.num_edges() == 0) return;
    using Cells = std::map<std::pair<int64_t, int64_t>, int64_t>;
    const Ids rows = ListOf(internal::HostStructure().row_of_each_edge(host));
    const Ids columns = ListOf(host.columns);
    Cells truth;
    for (int64_t edge = 0; edge < host.num_edges(); ++edge) {
      truth[{rows[edge], columns[edge]}] += 1 + edge;
    }

    const Tensors graph =
        internal::WithMergedMatrix({sent.offsets, sent.columns}, host.num_columns);
    const at::Tensor weights = OnDevice(at::arange(host.num_edges(), at::kFloat).unsqueeze(1) + 1);
    const Ids values = ListOf(internal::SumsOfGroups(weights, graph[internal::kEdgesByEntry],
                                                     graph[internal::kEntryOffsets]));
    const Ids starts = ListOf(graph[internal::kMatrixOffsets]);
    const Ids indices = ListOf(graph[internal::kMatrixColumns]);
    ASSERT_EQ(starts.back(), host.num_edges());
    Cells got;
    for (int64_t row = 0; row + 1 < std::ssize(starts); ++row) {
      for (int64_t at = starts[row]; at < starts[row + 1]; ++at) {
        EXPECT_TRUE(indices[at] < host.num_columns &&
                    (at == starts[row] || indices[at - 1] < indices[at]));
        if (row < host.num_rows() || values[at] != 0) got[{row, indices[at]}] = values[at];
      }
    }
    EXPECT_EQ(got, truth);
  });
}

TEST(Adam, ARowThatAStepUsedTwiceTakesOneStepWithTheSum) {
  const auto after_steps = [](const Ids& rows, const std::vector<float>& factors) {
    at::manual_seed(2);
    Embeddings table(6, 3);
    table.to(TestDevice());
    Adam adam(table, {.learning_rate = 0.1, .weight_decay = 1});
    for (int step = 0; step < 3; ++step) {
      const at::Tensor used = table.forward(OnDevice(at::tensor(rows)));
      (used.square().sum(1) * OnDevice(at::tensor(factors))).sum().backward();
      adam.Step();
    }
    return table.weight.detach().cpu();
  };
  EXPECT_LT(Distance(after_steps({4, 1, 4, 4}, {1, 2, 3, -9}), after_steps({1, 4}, {2, -5})), 1e-5);
}

}  // namespace
}  // namespace gannet::test
