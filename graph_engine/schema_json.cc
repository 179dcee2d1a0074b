#include "graph_engine/schema_json.h"

#include <nlohmann/json.hpp>

#include "graph_engine/dtype.h"
#include "graph_engine/schema.h"

namespace gannet {
namespace {

size_t Classes(const GraphInfo& info) {
  for (const FeatureInfo& feature : info.node_features) {
    if (feature.name == "label") return feature.classes.size();
  }
  return 0;
}

std::map<std::string, int64_t> ByName(const std::map<TypeId, int64_t>& counts) {
  std::map<std::string, int64_t> named;
  for (const auto& [type, count] : counts) named[std::to_string(type)] = count;
  return named;
}

// With every column's kind spelt out.
nlohmann::json InFull(const std::vector<FeatureInfo>& features) {
  nlohmann::json json = features;
  for (size_t i = 0; i < features.size(); ++i) {
    for (size_t column = 0; column < features[i].columns.size(); ++column) {
      json[i]["columns"][column]["kind"] =
          internal::kColumnKindNames[features[i].columns[column].kind];
    }
  }
  return json;
}

}  // namespace

void to_json(nlohmann::json& json, const EdgeEnds& ends) { json = {ends.source, ends.target}; }

void from_json(const nlohmann::json& json, EdgeEnds& ends) { ends = {json.at(0), json.at(1)}; }

// The keys that version 1 lacks are left out at their defaults, since a graph's fingerprint covers
// this text.
void to_json(nlohmann::json& json, const FeatureInfo& feature) {
  json = {{"name", feature.name},
          {"kind", internal::kFeatureKindNames[feature.kind]},
          {"dtype", internal::kDTypeNames[feature.dtype]},
          {"width", feature.width},
          {"temporal", feature.temporal},
          {"classes", feature.classes},
          {"scaling", feature.scaling}};
  for (const ColumnInfo& column : feature.columns) {
    nlohmann::json& entry = json["columns"].emplace_back();
    entry = {{"name", column.name}, {"width", column.width}};
    if (column != ColumnInfo{column.name, column.width}) {
      entry["kind"] = internal::kColumnKindNames[column.kind];
    }
  }
  if (feature.missing) json["missing"] = true;
  if (feature.withheld) json["withheld"] = true;
  if (!feature.types.empty()) json["types"] = feature.types;
  if (feature.column_factors.empty()) return;
  json["column_offsets"] = feature.column_offsets;
  json["column_factors"] = feature.column_factors;
}

void from_json(const nlohmann::json& json, FeatureInfo& feature) {
  json.at("name").get_to(feature.name);
  feature.kind = internal::kFeatureKindNames.Parse(json.at("kind").get<std::string>());
  feature.dtype = internal::kDTypeNames.Parse(json.at("dtype").get<std::string>());
  json.at("width").get_to(feature.width);
  json.at("temporal").get_to(feature.temporal);
  json.at("classes").get_to(feature.classes);
  json.at("scaling").get_to(feature.scaling);
  feature.column_offsets = json.value("column_offsets", std::vector<float>());
  feature.column_factors = json.value("column_factors", std::vector<float>());
  feature.columns.clear();
  for (const nlohmann::json& column : json.value("columns", nlohmann::json::array())) {
    feature.columns.push_back({column.at("name"), column.at("width")});
    if (!column.contains("kind")) continue;
    feature.columns.back().kind =
        internal::kColumnKindNames.Parse(column.at("kind").get<std::string>());
  }
  feature.missing = json.value("missing", false);
  feature.withheld = json.value("withheld", false);
  feature.types = json.value("types", std::vector<TypeId>());
}

nlohmann::json internal::InfoJson(const GraphInfo& info) {
  return {{"nodes", info.nodes},
          {"edges", info.edges},
          {"shards", info.shards},
          {"classes", Classes(info)},
          {"splits", info.splits},
          {"nodes_by_type", ByName(info.nodes_by_type)},
          {"edges_by_type", ByName(info.edges_by_type)},
          {"node_type_names", info.node_type_names},
          {"edge_type_names", info.edge_type_names},
          {"edge_type_ends", info.edge_type_ends},
          {"edge_splits", info.edge_splits},
          {"named", info.named},
          {"weighted", info.weighted},
          {"temporal", info.temporal},
          {"node_features", InFull(info.node_features)},
          {"edge_features", InFull(info.edge_features)},
          {"identity", info.identity}};
}

}  // namespace gannet
