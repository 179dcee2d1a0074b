#include "datasets/import/formats/deepgnn/deepgnn.h"

#include <algorithm>

#include "base/fail.h"
#include "datasets/import/formats/deepgnn/record.h"
#include "datasets/import/staging/parallel_reader.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

// An edge list in any order may begin with many edge rows, and "1,0,2,1.0" could be any table's.
bool HasNodeRow(const InputFile& file, Unpacker& unpacker) {
  TextReader reader(file, unpacker);
  try {
    for (std::string block; reader.Next(block);) {
      for (size_t at = block.find(",-1,"); at != std::string::npos;
           at = block.find(",-1,", at + 1)) {
        const size_t before = block.find_last_of(",\n", at - std::min<size_t>(at, 1));
        if (before == std::string::npos || block[before] == '\n') return true;
      }
    }
  } catch (const LineFault&) {
    return false;  // The reader meets it again, and says where it is.
  }
  return false;
}

// DeepGNN numbers its features. They keep their positions, so its feature ids work as keys.
void NameFeatures(StagedTable& table, std::optional<int> input, std::optional<int> label,
                  Summary& summary) {
  const int ids = static_cast<int>(table.stats.size() + 1) / 2;
  table.stats.resize(2 * static_cast<size_t>(ids));
  const auto has = [&](int id, bool text) {
    return id < ids && table.stats[deepgnn::FeatureNumber(id, text)].values > 0;
  };
  Require(!input || has(*input, false), "--input-feature: no node has numbers as feature ",
          input.value_or(0));
  Require(!label || has(*label, false) || has(*label, true),
          "--label-feature: no node has feature ", label.value_or(0));
  Require(!input || input != label, "the label cannot be the input too");
  for (int id = 0; id < ids && !input; ++id) {
    if (id != label && has(id, false)) input = id;
  }
  std::vector<StagedFeature> texts;
  for (int id = 0; id < ids; ++id) {
    const bool text = !has(id, false);
    StagedFeature feature{
        .name = Text(id), .text = text, .number = deepgnn::FeatureNumber(id, text), .exact = true};
    if (id == input) {
      feature.name = "features";
      feature.use = FeatureUse::kInput;
    } else if (id == label) {
      feature.name = "label";
      feature.use = FeatureUse::kLabel;
    }
    if (feature.use != FeatureUse::kOther)
      summary.Say("", table.name, " feature ", id, ": ", feature.name);
    table.features.push_back(feature);
    if (!text && has(id, true)) {
      texts.push_back(
          {.name = Text(id, " text"), .text = true, .number = deepgnn::FeatureNumber(id, true)});
    }
  }
  table.features.insert(table.features.end(), texts.begin(), texts.end());
}

}  // namespace

std::optional<Format> DetectDeepGnn(const InputFile& file, const ImportContext& context) {
  if (!context.options.deepgnn.defaults.empty()) return Format::kDeepGnnList;
  const std::string head = HeadOf(file, context.unpacker);
  std::string_view rest = head;
  bool numbers = false;
  constexpr int kMostLines = 200;
  for (int lines = 0; lines < kMostLines && !rest.empty(); ++lines) {
    const std::string_view line = Trim(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(rest.find('\n') + 1);
    if (deepgnn::IsSkipped(line)) continue;
    if (line[0] == '{' || line.starts_with("[{") || line == "[") return Format::kDeepGnnJson;
    const size_t end = std::min(line.find_first_of(",\t"), line.size());
    if (line.starts_with("node_id\tnode_type")) return Format::kDeepGnnTsv;
    if (!ParseInteger(Trim(line.substr(0, end)))) return std::nullopt;
    if (std::ranges::count(line, '\t') >= 3) {
      // Features have a colon after a letter, and neighbours have commas.
      const size_t colon = line.find(':');
      const size_t letter = colon == line.npos ? colon : line.find_last_of("bdfiu", colon);
      const bool features = letter != line.npos && colon - letter <= 3;
      if (features || std::ranges::count(line.substr(line.rfind('\t')), ',') >= 2)
        return Format::kDeepGnnTsv;
    } else if (std::ranges::count(line, ',') >= 3) {
      if (Trim(line.substr(end + 1, line.find(',', end + 1) - end - 1)) == "-1")
        return Format::kDeepGnnList;
      numbers = true;
    }
  }
  return numbers && HasNodeRow(file, context.unpacker) ? std::optional(Format::kDeepGnnList)
                                                       : std::nullopt;
}

void ReadDeepGnn(const std::vector<InputFile>& files, Format format, const ImportContext& context,
                 StagedGraph& graph) {
  const DeepGnnOptions& options = context.options.deepgnn;
  deepgnn::Parser parse = deepgnn::ParseJsonLines;
  const char* name = "JSON Lines";
  if (format == Format::kDeepGnnTsv) {
    parse = deepgnn::ParseTsv;
    name = "TSV";
  } else if (format == Format::kDeepGnnList) {
    parse = deepgnn::EdgeListParser(options);
    name = "edge list";
  }
  context.summary.Say("read", NameOfParts(files[0].name, files.size()), " (DeepGNN ", name, ")");

  StagedNodes& nodes = graph.AddNodeTable("node", NodeListing::kAll);
  StagedEdges& edges = graph.AddEdgeTable("edge");
  for (const InputFile& file : files) {
    ReadInParallel(*TextChunks(file, context.unpacker), context, graph, {&nodes, &edges},
                   [&](Chunk& chunk, RowBuffer& buffer) {
                     parse(chunk.text, buffer);
                     chunk.lines = buffer.line;
                   });
  }
  graph.EndNodeTable(nodes);
  if (nodes.log.size() == 0) nodes.listing = NodeListing::kSome;  // The edges name the nodes.
  NameFeatures(nodes, options.input_feature, options.label_feature, context.summary);
  NameFeatures(edges, std::nullopt, std::nullopt, context.summary);
  graph.conventions().numbered_features = true;
}

}  // namespace gannet::internal
