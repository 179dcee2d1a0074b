// What a GPU derives from a graph, against plain loops.

#include "ops/structure.h"

#include <ATen/ATen.h>

#include <map>

#include "base/fail.h"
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

class CudaStructure : public testing::Test {
 protected:
  void SetUp() override {
    if (!internal::TakesCudaPaths(TestDevice())) GTEST_SKIP() << "it needs a GPU or the emulator";
  }

  static const internal::StructureBuilder& Builder() {
    return internal::StructureFor(TestDevice());
  }
};

TEST_F(CudaStructure, EqualsTheHosts) {
  const auto all = [](const internal::StructureBuilder& builder, const Pattern& graph) {
    Tensors results = builder.transposed(graph);
    results.push_back(builder.row_of_each_edge(graph));
    for (const Pattern& made : {builder.with_self_loops(graph), builder.self_loop_sources(graph)}) {
      results.insert(results.end(), {made.offsets, made.columns, at::tensor(made.num_columns)});
    }
    return results;
  };
  ForRandomPatterns([&](const Pattern& host, const Pattern& sent) {
    ExpectSameTensors(all(Builder(), sent), all(internal::HostStructure(), host));
  });
}

TEST_F(CudaStructure, ChecksColumnsAndCountsLoopsOnTheDevice) {
  ForRandomPatterns([&](const Pattern& host, const Pattern& sent) {
    const Pattern truth = internal::HostStructure().with_self_loops(host);
    for (const at::ScalarType type : {at::kInt, at::kLong}) {
      const Adjacency looped =
          Adjacency(host.offsets, sent.columns.to(type), host.num_columns).WithSelfLoops();
      ExpectSameTensors({looped.offsets(), looped.columns()}, {truth.offsets, truth.columns});
    }
  });
  for (const int64_t column : {int64_t{-1}, int64_t{2}, int64_t{1} << 32}) {
    EXPECT_TRUE(
        Fails(ErrorCode::kInvalidArgument, internal::Text("from 0 to 1, got ", column),
              [&] { Adjacency(at::tensor({0, 2}), OnDevice(at::tensor(Ids{1, column})), 2); }));
  }
}

// Every row has its parts, with slots that are its own, and the rest is padding.
void ExpectPlanOf(const Ids& offsets, const internal::Plan& plan) {
  const int64_t spare_slot = internal::kSlotsAWindow * plan.split_rows.size(0) - 1;
  std::map<int64_t, std::pair<int64_t, int64_t>> slots_of_rows;
  for (const at::Tensor& entry : plan.split_rows.cpu().unbind()) {
    const Ids split = ListOf(entry);
    if (split[1] == split[2]) continue;
    EXPECT_TRUE(slots_of_rows.try_emplace(split[0], split[1], split[2]).second);
  }

  std::vector<Ids> parts;
  int64_t free_slot = 0;
  for (int64_t row = 0; row + 1 < std::ssize(offsets); ++row) {
    const int64_t end = offsets[row + 1];
    ASSERT_EQ(slots_of_rows.contains(row), end - offsets[row] > kLongestTask);
    if (!slots_of_rows.contains(row)) {
      parts.push_back({row, offsets[row], end, -1});
      continue;
    }
    ASSERT_GE(slots_of_rows[row].first, free_slot);
    free_slot = slots_of_rows[row].first;
    for (int64_t begin = offsets[row]; begin < end; begin += kLongestTask) {
      parts.push_back({row, begin, std::min(begin + kLongestTask, end), free_slot++});
    }
    EXPECT_EQ(free_slot, slots_of_rows[row].second);
    EXPECT_LE(free_slot, spare_slot);
  }

  std::vector<Ids> tasks;
  const Ids numbers = ListOf(plan.tasks);
  for (auto at = numbers.begin(); at != numbers.end(); at += 4) tasks.emplace_back(at, at + 4);
  if (spare_slot > 0) std::erase(tasks, Ids{0, 0, 0, spare_slot});
  std::ranges::sort(tasks);
  EXPECT_EQ(tasks, parts);
}

TEST_F(CudaStructure, APlanHasEachRowsPartsAndPaddingThatTouchesNoRow) {
  ForRandomPatterns([](const Pattern& host, const Pattern& sent) {
    ExpectPlanOf(ListOf(host.offsets), Builder().plan(sent));
  });
}

TEST_F(CudaStructure, ALargeGraphsPlanHasItsLongestTasksFirst) {
  Dice dice(20);
  Ids offsets{0};
  while (offsets.back() < internal::kEdgesWorthSorting) {
    offsets.push_back(offsets.back() + dice.Below(3) * dice.Below(2000) + dice.Below(130));
  }
  const internal::Plan plan = Builder().plan(
      {OnDevice(at::tensor(offsets)), OnDevice(at::zeros({offsets.back()}, at::kInt)), 1});
  ExpectPlanOf(offsets, plan);
  EXPECT_TRUE(std::ranges::is_sorted(ListOf(plan.tasks.select(1, 1) - plan.tasks.select(1, 2))));
}

TEST(MergedMatrix, HasEachCellOnceWithItsRepeatsAddedUp) {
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
