// The first line gives the kind of graph and of its weights. The second may give the numbers of
// edges, sources and targets. An edge may have a weight, and after that a time.
//
//   % bip unweighted
//   % 5 3 2
//   1 2

#include "datasets/import/formats/matrix/konect.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/matrix/declared_edges.h"

namespace gannet::internal {
namespace {

bool IsKonect(const InputFile& file, Unpacker& unpacker) {
  static const std::set<std::string> kKinds{"sym", "asym", "bip"};
  const std::string start = StartOfText(file, unpacker);
  std::string_view text = start;
  const std::vector<std::string> words = TakeLineOfWords(text);
  return start.starts_with('%') && !words.empty() && words.size() <= 2 && kKinds.contains(words[0]);
}

std::unique_ptr<TableSource> OpenKonect(const TableRequest& request,
                                        const EarlierTables& /*earlier*/,
                                        const ImportContext& context) {
  const std::string& name = request.files[0].name;
  Require(request.kind == TableKind::kEdges, name, " is a KONECT edge list; give it to --edges");
  const std::string head = HeadOf(request.files[0], context.unpacker);
  std::string_view text = head;
  const std::vector<std::string> words = TakeLineOfWords(text);
  Require(
      !words.empty() && words.back() != "dynamic", name,
      ", line 1: each line of a dynamic graph adds or removes an edge; rewrite it with a row for "
      "each edge, and the columns source, target, time and removed");
  // A weight cannot be negative, so signs become a feature of the edges.
  const char* third = words.back().ends_with("signed") ? "sign" : "weight";
  EdgeDeclaration declared{.description = "KONECT, " + Printable(Join(words)),
                           .lines = 1,
                           .columns = {"source", "target", third, "time"},
                           .undirected = words[0] == "sym",
                           .bipartite = words[0] == "bip"};

  const bool comment = text.starts_with('%');
  const std::vector<int64_t> counts =
      ParseCounts(TakeLineOfWords(text)).value_or(std::vector<int64_t>());
  if (comment && counts.size() == 3) {
    DeclaredSize size{.rows = counts[1], .columns = counts[2], .entries = counts[0]};
    if (!declared.bipartite) size.rows = size.columns = std::max(size.rows, size.columns);
    declared.size = size;
    declared.lines = 2;
  }
  return OpenDeclaredEdges(std::move(declared), request, context);
}

}  // namespace

const TableFormat kKonectFormat{IsKonect, OpenKonect};

}  // namespace gannet::internal
