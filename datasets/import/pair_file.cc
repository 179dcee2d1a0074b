#include "datasets/import/pair_file.h"

#include <bit>

#include "datasets/import/formats/file_list.h"
#include "datasets/import/listed_rows.h"
#include "graph_engine/query/find_node.h"

namespace gannet::internal {
namespace {

// Reads a table outside an import, and so without flags.
void ReadAlone(const std::filesystem::path& path, TableRequest request,
               const std::function<void(const TableRequest&, const ImportContext&)>& scan) {
  const ImportOptions options;
  Scratch scratch(std::filesystem::temp_directory_path(), options.build.memory);
  Unpacker unpacker(scratch, options.max_unpacked);
  Summary summary;
  Corrections corrections;
  try {
    request.files = DataFiles(unpacker.List(path));
    Require(!request.files.empty(), path, " holds no table");
    scan(request, {options, scratch, unpacker, summary, corrections});
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) throw;
    throw Error(ErrorCode::kDataLoss, error.what());
  }
}

std::string SplitNameOf(std::optional<int> bits) {
  if (!bits) return "";
  return *bits == 0 ? "none" : kSplitNames.at(std::countr_zero(static_cast<unsigned>(*bits)));
}

}  // namespace

void ReadPairFile(const std::filesystem::path& path, const PairRequest& wanted,
                  const std::function<void(NamedPair)>& visit) {
  TableRequest edges{.kind = TableKind::kEdges};
  if (const auto& types = wanted.types) edges.relation = Relation{types->source, "", types->target};
  std::vector<Role> roles;
  if (wanted.splits) roles.push_back(Role::kSplit);
  ReadAlone(path, edges, [&](const TableRequest& request, const ImportContext& context) {
    ScanListedEdges(request, {.named = wanted.named}, context, roles, [&](const ListedEdge& edge) {
      visit({edge.source, edge.target, SplitNameOf(edge.split_bits)});
    });
  });
}

std::vector<std::string> ReadNodeFile(const std::filesystem::path& path, const Graph& graph) {
  const auto is_node = [&](std::string_view name) {
    return FindNode(graph, std::string(name)).has_value();
  };
  const EarlierTables earlier{.named = graph.info().named, .is_node = is_node};
  std::vector<std::string> names;
  ReadAlone(path, {.kind = TableKind::kNodes}, [&](const auto& request, const auto& context) {
    ScanListedNodes(request, earlier, context, [&](const std::string& id) { names.push_back(id); });
  });
  return names;
}

}  // namespace gannet::internal
