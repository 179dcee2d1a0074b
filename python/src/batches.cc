#include <array>
#include <optional>

#include "base/names.h"
#include "client/batch_fields.h"
#include "gannet/gat_query.h"
#include "gannet/subgraph.h"
#include "python/src/convert.h"

namespace gannet::python {
namespace {

using Ids = Input<int64_t>;

constexpr internal::EnumNames<BatchShape, 2> kShapeNames{{"blocks", "subgraph"}};
constexpr internal::EnumNames<FeatureForm, 3> kFormNames{{"as-stored", "dense", "sparse"}};

py::list BlockList(std::vector<Block>& blocks, const std::vector<int64_t>& feature_widths) {
  py::list list;
  for (Block& block : blocks) {
    py::list features;
    for (size_t i = 0; i < block.features.size(); ++i) {
      features.append(
          Own(block.features[i]).attr("reshape")(block.columns.size(), feature_widths.at(i)));
    }
    const py::dict fields("num_rows"_a = block.num_rows, "num_columns"_a = block.num_columns,
                          "offsets"_a = Own(block.offsets), "columns"_a = Own(block.columns),
                          "features"_a = features);
    internal::ForEachEdgeField(
        [&](const auto& field, auto& values) {
          fields[field.name] = OwnIf(field.IsIn(block), values);
        },
        block);
    list.append(fields);
  }
  return list;
}

// None for a field that the batch lacks.
template <class T, class Values>
py::object OwnField(const internal::BatchField<T>& field, Values& values, int64_t width = 1) {
  if (!field.IsIn(values)) return py::none();
  py::object array = OwnAs<T>(values);
  if (width > 1) array = array.attr("reshape")(-1, width);
  return array;
}

py::object OwnFeatures(Batch& batch) {
  if (!batch.sparse_features) {
    return Own(batch.features).attr("reshape")(batch.nodes.size(), batch.feature_width);
  }
  py::object rows = ToPython(*batch.sparse_features);
  rows["width"] = batch.feature_width;
  return rows;
}

py::dict Sample(const Graph& graph, const Ids& seeds, const py::kwargs& given) {
  const auto filter = given["edge_filter"].cast<Filter>();
  const BlockOptions options{
      .fanouts = given["fanouts"].cast<std::vector<int64_t>>(),
      .strategy = ToStrategy(given["strategy"].cast<std::string>()),
      .key = ToKey(given["key"].cast<Key>()),
      .filter = ToFilter(filter),
      .edge_weights = given["weights"].cast<bool>(),
      .edge_types = given["types"].cast<bool>(),
      .edge_features = given["edge_features"].cast<std::vector<FeatureKey>>(),
      .degrees = given["degrees"].cast<bool>(),
      .page_rank = std::make_from_tuple<PageRankOptions>(given["page_rank"].cast<PageRank>()),
      .edge_times = given["edge_times"].cast<bool>()};
  Blocks found = Released([&] { return SampleBlocks(graph, View<NodeId>(seeds), options); });
  std::vector<int64_t> widths;
  widths.reserve(options.edge_features.size());
  for (const FeatureKey& key : options.edge_features) {
    widths.push_back(graph.EdgeFeatureInfo(key).width);
  }
  py::dict fields("blocks"_a = BlockList(found.blocks, widths));
  internal::ForEachSampledField(
      [&](const auto& field, auto& values) { fields[field.name] = OwnField(field, values); },
      found);
  return fields;
}

py::dict Around(const Graph& graph, const Ids& seeds, int hops, const TypeKeys& types,
                bool reverse_edges, bool self_loops) {
  SubGraphResult found = Released([&] {
    return SubGraph(graph, View<NodeId>(seeds), {hops, types, reverse_edges, self_loops});
  });
  return py::dict("nodes"_a = Own(found.nodes),
                  "edges"_a = OwnAs<int32_t>(found.edges).attr("reshape")(-1, 2),
                  "seed_positions"_a = Own(found.seed_positions));
}

GATQuery NewQuery(const Graph& graph, const py::kwargs& given) {
  using Sizes = std::tuple<int64_t, int64_t, int64_t, int64_t>;
  const auto sizes = given["capacity"].cast<std::optional<Sizes>>();
  return GATQuery(
      graph,
      {.features = given["features"].cast<std::optional<FeatureKey>>(),
       .label = given["label"].cast<std::optional<FeatureKey>>(),
       .edge_types = given["edge_types"].cast<TypeKeys>(),
       .hops = given["hops"].cast<int>(),
       .fanouts = given["fanouts"].cast<std::vector<int64_t>>(),
       .strategy = ToStrategy(given["strategy"].cast<std::string>()),
       .shape = kShapeNames.Parse(given["shape"].cast<std::string>()),
       .feature_form = kFormNames.Parse(given["feature_form"].cast<std::string>()),
       .degrees = given["degrees"].cast<bool>(),
       .capacity = sizes ? std::optional(std::make_from_tuple<Capacity>(*sizes)) : std::nullopt,
       .edge_features = given["edge_features"].cast<std::optional<FeatureKey>>(),
       .pad = given["pad"].cast<bool>(),
       .edge_columns =
           std::make_from_tuple<EdgeColumns>(given["edge_columns"].cast<std::array<bool, 4>>()),
       .missing_value = given["missing_value"].cast<float>()});
}

py::dict Ask(const GATQuery& query, const Ids& seeds, const Key& key, const Ids& times,
             const Ids& excluded) {
  Batch batch = Released([&] {
    return query(View<NodeId>(seeds), ToKey(key), {View<Time>(times), View<NodePair>(excluded)});
  });
  py::dict fields("num_seeds"_a = batch.num_seeds, "num_nodes"_a = batch.num_nodes,
                  "features"_a = OwnFeatures(batch),
                  "blocks"_a = BlockList(batch.blocks, {batch.edge_feature_width}));
  internal::ForEachField(
      [&](const auto& field, auto& values) {
        fields[field.name] = py::none();
        if (!field.IsIn(batch, values)) return;
        fields[field.name] = OwnField(field, values, field.WidthIn(batch));
      },
      batch);
  return fields;
}

}  // namespace

void BindBatches(py::module_& module) {
  module.def("sample_blocks", &Sample);
  module.def("sub_graph", &Around);
  py::class_<GATQuery>(module, "GATQuery").def(py::init(&NewQuery)).def("ask", &Ask);
}

}  // namespace gannet::python
