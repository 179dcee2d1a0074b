#include "datasets/import/formats/foreign_formats.h"

#include <absl/strings/ascii.h>

#include "base/fail.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

struct ForeignFormat {
  const char* name;
  const char* reading;  // In Python, with NetworkX.
};

std::optional<ForeignFormat> ForeignFormatOf(const InputFile& file, Unpacker& unpacker) {
  const std::string start = absl::AsciiStrToLower(StartOfText(file, unpacker));
  if (Trim(start).starts_with('<')) {
    if (start.find("<graphml") != start.npos) return {{"GraphML", "nx.read_graphml(FILE)"}};
    if (start.find("<gexf") != start.npos) return {{"GEXF", "nx.read_gexf(FILE)"}};
  }
  for (std::string_view text = Trim(start); !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.starts_with("*vertices") || line.starts_with("*network")) {
      return {{"Pajek", "nx.read_pajek(FILE)"}};
    }
    if (line.starts_with("graph") && Trim(text.substr(5)).starts_with('[')) {
      return {{"GML", "nx.read_gml(FILE, label=\"id\")"}};
    }
    const bool preamble = line.starts_with('#') || line.starts_with('%') ||
                          line.starts_with("creator") || line.starts_with("version");
    if (!preamble) break;
    text = Trim(text.substr(line.size()));
  }
  return std::nullopt;
}

bool IsForeign(const InputFile& file, Unpacker& unpacker) {
  return ForeignFormatOf(file, unpacker).has_value();
}

std::unique_ptr<TableSource> RefuseForeign(const TableRequest& request,
                                           const EarlierTables& /*earlier*/,
                                           const ImportContext& context) {
  const InputFile& file = request.files[0];
  const ForeignFormat format =
      ForeignFormatOf(file, context.unpacker).value_or(ForeignFormat{"", ""});
  Fail(ErrorCode::kInvalidArgument, file.name, " is a ", format.name,
       " file, which Gannet does not read. Convert it with NetworkX and pandas: g = ",
       format.reading,
       "; nx.to_pandas_edgelist(g).to_csv(\"edges.csv\", index=False); "
       "pd.DataFrame([{**data, \"id\": node} for node, data in g.nodes(data=True)])"
       ".to_csv(\"nodes.csv\", index=False). Then pass --edges edges.csv --nodes nodes.csv, and "
       "--undirected unless g.is_directed()");
}

}  // namespace

const TableFormat kForeignFormat{IsForeign, RefuseForeign};

}  // namespace gannet::internal
