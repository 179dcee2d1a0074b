#include "graph_engine/store/manifest.h"

#include <cmath>

#include "base/fail.h"
#include "base/json.h"
#include "gannet/graph.h"
#include "gannet/graph_builder.h"
#include "graph_engine/schema_json.h"
#include "graph_engine/store/column.h"
#include "graph_engine/store/file_writer.h"

namespace gannet::internal {

// NOLINTNEXTLINE(misc-use-internal-linkage): found by argument-dependent lookup.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TypeTally, type, count, weight)

namespace {

constexpr EnumNames<Partitioner::Kind, 2> kPartitionerNames{{"modulo", "hash"}};
constexpr int64_t kMaxCount = int64_t{1} << 60;

void AddTallies(const std::vector<TypeTally>& tallies, int64_t& total,
                std::map<TypeId, int64_t>& by_type) {
  TypeId previous = -1;
  for (const TypeTally& tally : tallies) {
    RequireInRange("a type", tally.type, previous + 1, kMaxTypeId);
    RequireInRange("a count", tally.count, 1, kMaxCount - total);
    Require(tally.weight >= 0 && std::isfinite(tally.weight), "a weight is out of range");
    previous = tally.type;
    total += tally.count;
    by_type[tally.type] += tally.count;
  }
}

void CheckEdgeEnds(const GraphInfo& info) {
  const int64_t last = std::ssize(info.node_type_names) - 1;
  for (const EdgeEnds& ends : info.edge_type_ends) {
    RequireInRange("the type of an edge's source", ends.source, 0, last);
    RequireInRange("the type of an edge's target", ends.target, 0, last);
  }
}

Manifest FromJson(const Json& json) {
  Manifest manifest;
  GraphInfo& info = manifest.info;
  json.at("named").get_to(info.named);
  json.at("weighted").get_to(info.weighted);
  json.at("temporal").get_to(info.temporal);
  json.at("node_features").get_to(info.node_features);
  json.at("edge_features").get_to(info.edge_features);
  json.at("splits").get_to(info.splits);
  info.node_type_names = json.value("node_type_names", info.node_type_names);
  info.edge_type_names = json.value("edge_type_names", info.edge_type_names);
  info.edge_type_ends = json.value("edge_type_ends", info.edge_type_ends);
  info.edge_splits = json.value("edge_splits", info.edge_splits);
  CheckEdgeEnds(info);
  if (json.contains("fingerprint")) {
    manifest.content = {json.at("fingerprint").get<std::string>(),
                        json.at("symmetric").get<bool>()};
  }
  if (json.contains("reversed")) manifest.reversed = json.at("reversed").get<bool>();
  CheckSchema(info.node_features);
  CheckSchema(info.edge_features);
  RequireInRange("the number of shards", std::ssize(json.at("shards")), 1, kMaxShards);
  for (const Json& shard : json.at("shards")) {
    ShardEntry& entry = manifest.shards.emplace_back();
    entry.digest = std::stoull(shard.at("digest").get<std::string>(), nullptr, 16);
    shard.at("nodes").get_to(entry.tallies[0]);
    shard.at("edges").get_to(entry.tallies[1]);
    AddTallies(entry.tallies[0], info.nodes, info.nodes_by_type);
    AddTallies(entry.tallies[1], info.edges, info.edges_by_type);
  }
  for (const auto& [name, size] : info.splits)
    RequireInRange("a split's size", size, 0, info.nodes);
  info.shards = static_cast<int>(manifest.shards.size());
  manifest.partitioner = {
      .kind = kPartitionerNames.Parse(json.at("partitioner").get<std::string>()),
      .shards = manifest.shards.size(),
      .first_id = json.at("first_id").get<NodeId>()};
  manifest.partitioner.last_code = manifest.partitioner.Code(json.at("last_id").get<NodeId>());
  return manifest;
}

}  // namespace

int64_t ShardEntry::Count(Scope scope) const {
  int64_t count = 0;
  for (const TypeTally& tally : Tallies(scope)) count += tally.count;
  return count;
}

std::string EncodeManifest(const Manifest& manifest) {
  Json shards = Json::array();
  for (const ShardEntry& entry : manifest.shards) {
    shards.push_back(
        {{"digest", Hex(entry.digest)}, {"nodes", entry.tallies[0]}, {"edges", entry.tallies[1]}});
  }
  const Partitioner& partitioner = manifest.partitioner;
  Json json = {{"partitioner", kPartitionerNames[partitioner.kind]},
               {"first_id", partitioner.first_id},
               {"last_id", partitioner.Id(partitioner.last_code)},
               {"named", manifest.info.named},
               {"weighted", manifest.info.weighted},
               {"temporal", manifest.info.temporal},
               {"node_features", manifest.info.node_features},
               {"edge_features", manifest.info.edge_features},
               {"node_type_names", manifest.info.node_type_names},
               {"edge_type_names", manifest.info.edge_type_names},
               {"splits", manifest.info.splits},
               {"shards", shards}};
  if (manifest.content) {
    json["fingerprint"] = manifest.content->fingerprint;
    json["symmetric"] = manifest.content->symmetric.value_or(false);
  }
  if (!manifest.info.edge_type_ends.empty()) json["edge_type_ends"] = manifest.info.edge_type_ends;
  if (!manifest.info.edge_splits.empty()) json["edge_splits"] = manifest.info.edge_splits;
  if (manifest.reversed) json["reversed"] = *manifest.reversed;
  try {
    return json.dump();
  } catch (const Json::type_error& error) {
    Fail(ErrorCode::kInvalidArgument,
         "names of features, classes, types and splits must be UTF-8 (", error.what(), ")");
  }
}

Manifest DecodeManifest(std::string_view text, std::string_view origin) {
  try {
    Manifest manifest = FromJson(ParseJson(text));
    manifest.text = text;
    manifest.info.identity = Hex(Checksum(std::as_bytes(std::span(text))));
    return manifest;
  } catch (const std::exception& error) {
    Fail(ErrorCode::kFailedPrecondition, "cannot understand the manifest of ", origin, ": ",
         error.what(), "; if a newer Gannet wrote it, upgrade");
  }
}

void WriteManifest(const std::filesystem::path& folder, const Manifest& manifest) {
  const std::string text = EncodeManifest(manifest);
  FileWriter writer(folder / kManifestFile);
  writer.Begin({SectionKind::kManifest}, 1);
  writer.Append(std::as_bytes(std::span(text)));
  if (!manifest.import_record.empty()) {
    writer.Begin({SectionKind::kImportRecord}, 1, /*flags=*/0);
    writer.Append(std::as_bytes(std::span(manifest.import_record)));
  }
  writer.Finish();
}

Manifest ReadManifest(const std::filesystem::path& folder) {
  std::error_code error;
  if (!exists(folder / kManifestFile, error) && !error) {
    Fail(ErrorCode::kNotFound, folder, " is not a stored graph: ",
         is_directory(folder, error) ? Text("it has no ", kManifestFile)
                                     : "there is no such folder");
  }
  const StoredFile file(folder / kManifestFile);
  file.CheckEverything();
  const auto text_of = [&](SectionKind kind) {
    const Column<char> column(file, {kind});
    const std::span<const char> text = column.Span(0, column.size());
    return std::string(text.begin(), text.end());
  };
  Manifest manifest = DecodeManifest(text_of(SectionKind::kManifest), Text(folder));
  manifest.import_record = text_of(SectionKind::kImportRecord);
  return manifest;
}

Listing FindListing(const GraphInfo& info, std::string_view split) {
  if (split == kAllNodes) return {0, info.nodes};
  std::vector<std::string_view> names{kAllNodes};
  for (const auto& [name, size] : info.splits) {
    if (name == split) return {static_cast<int>(names.size()), size};
    names.emplace_back(name);
  }
  Fail(ErrorCode::kNotFound, "the graph has no split \"", split, "\"; it has ", Join(names));
}

}  // namespace gannet::internal
