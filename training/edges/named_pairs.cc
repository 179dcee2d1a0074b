#include "training/edges/named_pairs.h"

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/pair_file.h"
#include "encoders/items.h"

namespace gannet::internal {
namespace {

// Set where names have a type before them, and the links join one pair of types.
std::optional<PairTypes> TypedEnds(const EdgeSetState& set) {
  const GraphInfo& info = set.graph.info();
  if (!info.named || info.edge_type_ends.empty() || info.node_type_names.size() < 2 ||
      set.lists.ends.size() != 1) {
    return std::nullopt;
  }
  const auto [source, target] = *set.lists.ends.begin();
  return PairTypes{TypeName(info, Scope::kNode, source), TypeName(info, Scope::kNode, target)};
}

std::string WithType(const std::string& type, const std::string& name) {
  return name.starts_with(type + ":") ? name : Text(type, ":", name);
}

void AddNamed(const EdgeSetState& set, const std::vector<std::string>& ends,
              std::vector<Link>& pairs) {
  const Array<NodeId> ids = set.graph.Ids(ends);
  for (size_t i = 0; i < ids.size(); i += 2) {
    pairs.push_back({ids[i], ids[i + 1]});
    RequireJoinable(set, pairs.back(), std::span(ends).subspan(i, 2));
  }
}

}  // namespace

void RequireJoinable(const EdgeSetState& set, const Link& pair,
                     std::span<const std::string> names) {
  if (set.Joins(set.nodes.TypeOf(pair.source), set.nodes.TypeOf(pair.target))) return;
  Fail(ErrorCode::kNotFound, "the model's edges do not lead from a node like ", Quoted(names[0]),
       " to one like ", Quoted(names[1]));
}

std::vector<Link> ReadPairs(const EdgeSetState& set, const std::filesystem::path& file,
                            const std::string& split) {
  constexpr size_t kNamesAtOnce = 1 << 16;
  const std::optional<PairTypes> typed = TypedEnds(set);
  std::vector<std::vector<std::string>> batches(1);
  ReadPairFile(file, {typed, set.graph.info().named, !split.empty()}, [&](const NamedPair& pair) {
    if (!pair.split.empty() && pair.split != split) return;
    if (batches.back().size() >= kNamesAtOnce) batches.emplace_back();
    batches.back().push_back(typed ? WithType(typed->source, pair.source) : pair.source);
    batches.back().push_back(typed ? WithType(typed->target, pair.target) : pair.target);
  });
  std::vector<Link> pairs;
  try {
    for (const std::vector<std::string>& ends : batches) AddNamed(set, ends, pairs);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    Fail(ErrorCode::kNotFound, file.string(), ": ", error.what());
  }
  if (pairs.empty() && !split.empty()) {
    Fail(ErrorCode::kFailedPrecondition, file.string(), " has no pair in split ", Quoted(split));
  }
  return pairs;
}

}  // namespace gannet::internal
