#include <ATen/ATen.h>

#include "tests/nn/reference.h"
#include "tests/support/model_graph.h"

namespace gannet::test {
namespace {

constexpr int64_t kRows = 9;
constexpr int64_t kColumns = 14;

// Empty rows and columns, repeated edges, and a hub among the rows and among the columns.
Setting RandomSetting(Dice& dice, double rate) {
  std::vector<Ids> rows(kRows);
  for (int64_t row = 0; row < kRows; ++row) {
    rows[row].resize(row == 1 ? 270 : dice.Below(3) * dice.Below(6));
    for (int64_t& column : rows[row]) column = dice.Below(5) < 3 ? 2 : dice.Below(kColumns - 1);
  }
  return {FromRows(rows, kColumns),
          {rate, {dice.engine(), 2, 1}, at::randint(-1000, 1000, {kRows}, at::kLong), 3}};
}

// Calls check(setting, heads, width) for shapes that fill vectors and warps, and that do not.
void ForShapes(const std::function<void(const Setting&, int64_t, int64_t)>& check) {
  Dice dice(1);
  at::manual_seed(1);
  int round = 0;
  for (const auto& [heads, width] : std::vector<std::pair<int, int>>{{1, 1},
                                                                     {1, 7},
                                                                     {8, 8},
                                                                     {8, 8},
                                                                     {4, 32},
                                                                     {3, 5},
                                                                     {1, 47},
                                                                     {19, 1},
                                                                     {9, 13},
                                                                     {2, 132},
                                                                     {16, 2},
                                                                     {3, 12}}) {
    SCOPED_TRACE(testing::Message() << heads << " heads of " << width);
    check(RandomSetting(dice, ++round % 2 * 0.6), heads, width);
  }
}

at::Tensor Optional(const Tensors& in, size_t index) {
  return index < in.size() ? in[index] : at::Tensor();
}

// Its inputs are both nodes' scores, the values, and perhaps edge scores.
at::Tensor Gat(const Setting& setting, const Tensors& in) {
  return GatAttention(setting.adjacency, in[0], in[1], in[2],
                      {0.25, setting.dropout, Optional(in, 3)});
}

at::Tensor ComposedGat(const Setting& setting, const Tensors& in) {
  return Aggregate(setting.adjacency, in[2],
                   GatAttentionWeights(setting.adjacency, in[0], in[1],
                                       {0.25, setting.dropout, Optional(in, 3)}));
}

at::Tensor PlainLeakySum(const Adjacency& adjacency, const Tensors& in) {
  at::Tensor sum = AtRows(adjacency, in[0]) + AtColumns(adjacency, in[1]);
  if (in.size() > 3) sum = sum + in[3].narrow(0, 0, adjacency.num_edges());
  return at::leaky_relu(sum, 0.25);
}

at::Tensor PlainGat(const Setting& setting, const Tensors& in) {
  return PlainAttention(setting, PlainLeakySum(setting.adjacency, in), in[2]);
}

// Its inputs are both nodes' values, the attention vector, and perhaps edge values.
at::Tensor GatV2(const Setting& setting, const Tensors& in) {
  return GatV2Attention(setting.adjacency, in[0], in[1], in[2],
                        {0.25, setting.dropout, Optional(in, 3)});
}

at::Tensor PlainGatV2(const Setting& setting, const Tensors& in) {
  return PlainAttention(setting, (PlainLeakySum(setting.adjacency, in) * in[2]).sum(2), in[1]);
}

Operator Aggregation(Reduce reduce) {
  return [=](const Setting& setting, const Tensors& in) {
    return Aggregate(setting.adjacency, in[0], Optional(in, 1), reduce);
  };
}

Operator PlainAggregation(Reduce reduce) {
  return [=](const Setting& setting, const Tensors& in) {
    at::Tensor messages = AtColumns(setting.adjacency, in[0]);
    if (in.size() > 1) messages = messages * in[1].narrow(0, 0, messages.size(0)).unsqueeze(2);
    return PlainReduce(setting.adjacency, messages, reduce);
  };
}

TEST(GatAttention, MatchesTheReferenceForAnyHeadsAndWidth) {
  ForShapes([](const Setting& setting, int64_t heads, int64_t width) {
    // Dot products are kept near 1, since a score's gradient is a difference of two.
    Tensors inputs{3 * at::randn({kRows, heads}), 3 * at::randn({heads, kColumns}).t(),
                   at::randn({kColumns, heads, width}) / std::sqrt(width)};
    ExpectMatch(Gat, PlainGat, setting, inputs);
    inputs.push_back(at::randn({setting.adjacency.num_edges() + 2, heads}));
    ExpectMatch(Gat, PlainGat, setting, inputs);
    ExpectMatch(ComposedGat, PlainGat, setting, inputs);
  });
}

TEST(GatAttention, MatchesTheReferenceAtEveryLengthNearASplitAndFromAnyAddress) {
  std::vector<Ids> rows;
  for (const int64_t length : {0, 1, 3, 4, 5, 127, 128, 129, 256, 257}) {
    rows.emplace_back(length, std::ssize(rows));
    if (length > 1) rows.back()[1] = 9 - rows.back()[0];
  }
  const Operator shifted = [](const Setting& setting, const Tensors& in) {
    const at::Tensor moved = at::cat({in[2].new_zeros({1}), in[2].flatten()}).slice(0, 1);
    return Gat(setting, {in[0], in[1], moved.view_as(in[2]), in[3]});
  };
  const Setting setting{FromRows(rows, 10), {0.4, {3}}};
  at::manual_seed(8);
  for (const Operator& ours : {Operator(Gat), shifted}) {
    ExpectMatch(ours, PlainGat, setting,
                {at::randn({10, 2}), at::randn({10, 2}), at::randn({10, 2, 4}),
                 20 * at::randn({setting.adjacency.num_edges(), 2})});
  }
}

TEST(GatAttention, MatchesNumericalGradients) {
  at::manual_seed(2);
  // Scores that are odd multiples of 1/8 stay clear of the LeakyReLU's kink.
  ExpectNumericalGradients(Gat, {FromRows({{0, 1, 3, 3}, {}, {2, 1}}, 4), {0.3, {4}}},
                           {at::randint(-4, 4, {3, 2}, at::kFloat) / 4 + 0.125,
                            at::randint(-4, 4, {4, 2}, at::kFloat) / 4, at::randn({4, 2, 3}),
                            at::randint(-4, 4, {6, 2}, at::kFloat) / 4});
}

TEST(Attention, HugeScoresKeepTheirDigits) {
  const Setting setting{FromRows({{0, 1}, {2, 3}}, 4)};
  const at::Tensor scores = at::tensor({1000.0, 999.0, -4000.0, -4004.0}).view({4, 1});
  const at::Tensor values = at::eye(2).repeat({2, 1}).view({4, 1, 2});
  const Tensors inputs{at::zeros({2, 1}), scores, values};
  const Tensors v2 = Differentiate(GatV2, setting,
                                   {at::zeros({2, 1, 3}), at::cat({values, scores.unsqueeze(2)}, 2),
                                    at::tensor({0.0, 0.0, 1.0}).view({1, 3})});
  for (const Tensors& got :
       {Differentiate(Gat, setting, inputs), Differentiate(ComposedGat, setting, inputs), v2}) {
    EXPECT_LT(Distance(got[0].slice(2, 0, 2).flatten(), at::tensor({0.731059, 0.268941}).repeat(2)),
              1e-6);
    for (const at::Tensor& result : got) EXPECT_TRUE(result.isfinite().all().item<bool>());
  }
}

TEST(Attention, AnEdgeScoreOfMinusInfinityHidesTheEdge) {
  const at::Tensor hidden = at::zeros({200, 1});
  hidden.slice(0, 0, 199).fill_(-INFINITY);
  Ids row(200, 0);
  row.back() = 1;
  for (const Operator& ours : {Operator(Gat), Operator(ComposedGat)}) {
    const Tensors got = Differentiate(
        ours, {FromRows({row}, 2)},
        {at::ones({1, 1}), at::ones({2, 1}), at::tensor({5.0, 7.0}).view({2, 1, 1}), hidden});
    EXPECT_EQ(got[0].item<float>(), 7);
    for (const at::Tensor& result : got) EXPECT_TRUE(result.isfinite().all().item<bool>());
  }
}

TEST(GatV2Attention, MatchesTheReferenceForAnyHeadsAndWidth) {
  ForShapes([](const Setting& setting, int64_t heads, int64_t width) {
    Tensors inputs{at::randn({kRows, heads, width}), at::randn({kColumns, heads, width}),
                   at::randn({heads, width}) / std::sqrt(width)};
    ExpectMatch(GatV2, PlainGatV2, setting, inputs);
    inputs.push_back(at::randn({setting.adjacency.num_edges() + 1, heads, width}));
    if (width < 8) ExpectMatch(GatV2, PlainGatV2, setting, inputs);
  });
}

TEST(Aggregate, MatchesTheReferenceWithAndWithoutWeights) {
  ForShapes([](const Setting& setting, int64_t heads, int64_t width) {
    const at::Tensor values = at::randn({kColumns, heads, width});
    const at::Tensor weights = at::randn({setting.adjacency.num_edges() + 3, heads});
    for (const Reduce reduce : {Reduce::kSum, Reduce::kMean, Reduce::kMax}) {
      SCOPED_TRACE(static_cast<int>(reduce));
      for (const Tensors& inputs :
           {Tensors{values}, Tensors{values, weights}, Tensors{values.slice(1, 0, 1), weights}}) {
        ExpectMatch(Aggregation(reduce), PlainAggregation(reduce), setting, inputs);
      }
    }
  });
}

TEST(Aggregate, TheFirstOfEqualMaximaWinsAndNaNIsKept) {
  const Tensors got = Differentiate(Aggregation(Reduce::kMax), {FromRows({{1, 0}, {0, 2, 1}}, 3)},
                                    {at::tensor({-2.0F, -2.0F, NAN}).view({3, 1, 1})});
  EXPECT_EQ(got[0][0].item<float>(), -2);
  EXPECT_TRUE(got[0][1].isnan().item<bool>());
  EXPECT_EQ(got[1][0].item<float>(), 0);
  EXPECT_NE(got[1][1].item<float>(), 0);
}

TEST(Aggregate, TheFastestAlgorithmGivesTheSameSums) {
  if (!RunsCudaKernels()) GTEST_SKIP() << "only CUDA has a choice of algorithm";
  const ScopedVariable fastest("GANNET_CUSPARSE", "fastest");
  Dice dice(2);
  const Setting setting = RandomSetting(dice, 0);
  const Tensors inputs{at::randn({kColumns, 3, 8}), at::randn({setting.adjacency.num_edges(), 3})};
  EXPECT_LT(Distance(Differentiate(Aggregation(Reduce::kSum), setting, inputs)[0],
                     PlainAggregation(Reduce::kSum)(setting, inputs)),
            1e-5);
}

TEST(EdgeOperators, MatchTheReference) {
  ForShapes([](const Setting& setting, int64_t heads, int64_t width) {
    const Adjacency& graph = setting.adjacency;
    const Tensors ends{at::randn({kRows, heads, width}), at::randn({kColumns, heads, width})};
    const Operator add = [](auto& on, auto& in) { return EdgeAdd(on.adjacency, in[0], in[1]); };
    const Operator plain_add = [&](auto&, auto& in) {
      return AtRows(graph, in[0]) + AtColumns(graph, in[1]);
    };
    ExpectMatch(add, plain_add, setting, ends);
    ExpectMatch(add, plain_add, setting, {at::randn({kRows}), at::randn({kColumns})});
    ExpectMatch(
        [](auto& on, auto& in) { return EdgeDot(on.adjacency, in[0], in[1]); },
        [&](auto&, auto& in) { return (AtRows(graph, in[0]) * AtColumns(graph, in[1])).sum(2); },
        setting, ends);
    ExpectMatch(
        [](auto& on, auto& in) {
          return EdgeDropout(on.adjacency, EdgeSoftmax(on.adjacency, in[0]), on.dropout);
        },
        [&](auto& on, auto& in) { return PlainEdgeDropout(on, PlainSoftmax(graph, in[0])); },
        setting, {5 * at::randn({graph.num_edges() + 2, heads})});
  });
}

TEST(Operators, NoEdgesGiveExactZeros) {
  for (const auto& [rows, columns] : {std::pair<int64_t, int64_t>(0, 0), {0, 2}, {3, 0}, {3, 2}}) {
    const Setting setting{FromRows(std::vector<Ids>(rows), columns), {0.5}};
    const at::Tensor values = at::randn({columns, 2, 3});
    const Tensors scored{at::randn({rows, 2}), at::randn({columns, 2}), values};
    for (const Tensors& results :
         {Differentiate(Gat, setting, scored), Differentiate(ComposedGat, setting, scored),
          Differentiate(GatV2, setting, {at::randn({rows, 2, 3}), values, at::randn({2, 3})}),
          Differentiate(Aggregation(Reduce::kMean), setting, {values}),
          Differentiate(Aggregation(Reduce::kMax), setting, {values, at::ones({0, 2})})}) {
      EXPECT_EQ(results[0].sizes(), at::IntArrayRef({rows, 2, 3}));
      for (const at::Tensor& result : results) EXPECT_TRUE(result.eq(0).all().item<bool>());
    }
  }
}

TEST(SparseLinear, MatchesTheDenseProductUnderTheSameMask) {
  Dice dice(3);
  at::manual_seed(3);
  for (const int64_t width : {1, 7, 16, 64, 83}) {
    const Setting setting = RandomSetting(dice, width == 16 ? 0 : 0.6);
    const Adjacency& pattern = setting.adjacency;
    const at::Tensor values = at::randn({pattern.num_edges() + 3}) / 4;
    const at::Tensor dense = PlainAggregation(Reduce::kSum)(
        setting, {at::eye(kColumns, at::kDouble).unsqueeze(1), values.unsqueeze(1)});
    const Operator ours = [&](const Setting& on, const Tensors& in) {
      return SparseLinear({on.adjacency, OnDevice(values)}, in[0], on.dropout);
    };
    ExpectMatch(
        ours,
        [&](auto& on, auto& in) { return PlainDropout(dense.squeeze(1), on.dropout).mm(in[0]); },
        setting, {at::randn({kColumns, width})});
    if (width == 1) ExpectNumericalGradients(ours, setting, {at::randn({kColumns, 1}) / 10});
  }
}

TEST(SparseLinear, GivesItsValuesTheirGradient) {
  at::manual_seed(4);
  const Adjacency pattern = FromRows({{0, 2}, {}, {1}}, 3).To(TestDevice());
  const at::Tensor weight = at::randn({3, 5});
  const at::Tensor values = OnDevice(at::randn({3})).requires_grad_();
  SparseLinear({pattern, values}, OnDevice(weight)).sum().backward();
  EXPECT_TRUE(
      values.grad().cpu().allclose(weight.sum(1).index({at::tensor({0, 2, 1})}), 1e-4, 1e-5));
}

TEST(Linear, MatchesLibTorchsProduct) {
  at::manual_seed(7);
  for (const auto& [rows, depth, width] :
       {std::tuple(1, 1, 1), {19, 64, 7}, {530, 9, 16}, {8, 300, 50}, {13, 5, 150}, {21, 40, 32}}) {
    for (const at::Tensor& x : {at::randn({depth, rows}).t(), at::randn({rows, depth})}) {
      ExpectMatch([](auto&, auto& in) { return Linear(in[0], in[1]); },
                  [](auto&, auto& in) { return in[0].mm(in[1]); }, {FromRows({}, 0)},
                  {x, at::randn({depth, width})});
    }
  }
}

TEST(Linear, TakesAWideWeightInPanels) {
  const at::Tensor x = at::randn({11, 5});
  const at::Tensor weight = at::randn({5, 1100});
  EXPECT_LT(Distance(Linear(OnDevice(x), OnDevice(weight)), x.mm(weight)), 1e-5);
}

TEST(KeyedDropout, MatchesTheDocumentedGenerator) {
  Dice dice(4);
  ExpectMatch([](auto& on, auto& in) { return KeyedDropout(in[0], on.dropout); },
              [](auto& on, auto& in) { return PlainDropout(in[0], on.dropout); },
              RandomSetting(dice, 0.6), {at::randn({kRows, 3, 7})});
}

TEST(KeyedDropout, DropsAtTheRateAndIndependently) {
  const auto kept = [](const RandomKey& key, uint32_t site = 0) {
    return KeyedDropout(OnDevice(at::ones({301, 301})), {0.6, key, {}, site}).ne(0);
  };
  const at::Tensor mask = kept({1});
  for (const at::Tensor& other : {kept({2}), kept({1, 1}), kept({1, 0, 1}), kept({1}, 1),
                                  mask.roll(1, 0), mask.roll(1, 1), mask.roll(8, 1)}) {
    std::map<int64_t, int> counts;
    for (int64_t pair = 0; pair < 4; ++pair)
      counts[pair] = (mask * 2 + other).eq(pair).sum().item<int>();
    EXPECT_TRUE(Distributed(counts, {{0, 0.36}, {1, 0.24}, {2, 0.24}, {3, 0.16}}));
  }
}

TEST(Adjacency, NamesEachEdgesRowAndAddsOneLoopToEachRow) {
  const Adjacency looped = FromRows({{0, 2, 0}, {}, {1}}, 4).To(TestDevice()).WithSelfLoops();
  EXPECT_EQ(looped.device(), TestDevice());
  EXPECT_TRUE(looped.rows().cpu().equal(at::tensor({0, 0, 1, 2, 2})));
  EXPECT_TRUE(looped.columns().cpu().equal(at::tensor({2, 0, 1, 1, 2})));
  const Adjacency again(looped.offsets(), looped.columns(), 4);
  EXPECT_EQ(again.device(), TestDevice());
  EXPECT_TRUE(again.To(at::kCPU).offsets().equal(at::tensor({0L, 2L, 3L, 5L})));
}

TEST(Operators, AWrongOperandNamesTheOneExpected) {
  const Setting setting{FromRows({{0, 1}}, 2)};
  const auto refused = [&](const std::string& text, const Operator& op, const Tensors& inputs) {
    return Fails(ErrorCode::kInvalidArgument, text, [&] { op(setting, inputs); });
  };
  const at::Tensor values = at::ones({2, 1, 4});
  EXPECT_TRUE(refused("values must be [columns = 2, heads, width], got [2, 4]", Gat,
                      {at::ones({1, 1}), at::ones({2, 1}), at::ones({2, 4})}));
  EXPECT_TRUE(refused("row_scores must be [rows = 1, heads = 1], got [1]", Gat,
                      {at::ones({1}), at::ones({2, 1}), values}));
  EXPECT_TRUE(refused("edge_scores must be [edges = 2, heads = 1], got [1, 1]", Gat,
                      {at::ones({1, 1}), at::ones({2, 1}), values, at::ones({1, 1})}));
  EXPECT_TRUE(
      refused("float32", Gat, {at::ones({1, 1}), at::ones({2, 1}), values.to(at::kDouble)}));
  EXPECT_TRUE(refused("the CPU or a CUDA device, got meta", Aggregation(Reduce::kSum),
                      {values.to(at::kMeta)}));
  EXPECT_TRUE(refused("column_values must be [columns = 2, heads = 1, width = 3], got [2, 1, 4]",
                      GatV2, {at::ones({1, 1, 3}), values, at::ones({1, 3})}));
  EXPECT_TRUE(refused("weights must be [edges = 2, heads = 3], got [2, 2]",
                      Aggregation(Reduce::kMax), {at::ones({2, 3, 1}), at::ones({2, 2})}));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "got [1, 2] and [2, 3]",
                    [&] { EdgeAdd(setting.adjacency, at::ones({1, 2}), at::ones({2, 3})); }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "from 0 to 1, got 2", [] { FromRows({{2}}, 2); }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "offsets must rise",
                    [] { Adjacency(at::tensor({0, 2}), at::tensor({0}), 1); }));
  EXPECT_TRUE(
      Fails(ErrorCode::kInvalidArgument, "below 1", [] { KeyedDropout(at::ones({1}), {1}); }));
  EXPECT_TRUE(Fails(ErrorCode::kInvalidArgument, "each of the 2 rows",
                    [] { KeyedDropout(at::ones({2}), {0.5, {}, at::ones({1}, at::kLong)}); }));
}

}  // namespace
}  // namespace gannet::test
