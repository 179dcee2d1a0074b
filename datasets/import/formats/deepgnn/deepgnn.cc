#include "datasets/import/formats/deepgnn/record.h"

#include <algorithm>

#include "base/fail.h"
#include "datasets/import/formats/csv/tokenizer.h"
#include "datasets/import/formats/inputs.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

using Use = Staged::Use;

// An edge list in any order may begin with many edge rows, and "1,0,2,1.0" could be any table's.
bool HasNodeRow(const InputFile& file, Intake& intake) {
  TextReader reader(file, intake.unpacker);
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
  std::vector<Staged> texts;
  for (int id = 0; id < ids; ++id) {
    const bool text = !has(id, false);
    Staged feature{
        .name = Text(id), .text = text, .number = deepgnn::FeatureNumber(id, text), .exact = true};
    if (id == input) std::tie(feature.name, feature.use) = std::pair("features", Use::kInput);
    if (id == label) std::tie(feature.name, feature.use) = std::pair("label", Use::kLabel);
    if (feature.use != Use::kOther)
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

std::optional<Format> DetectDeepGnn(const InputFile& file, Intake& intake) {
  if (!intake.options.deepgnn.defaults.empty()) return Format::kDeepGnnList;
  const std::string head = HeadOf(file, intake.unpacker);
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
  return numbers && HasNodeRow(file, intake) ? std::optional(Format::kDeepGnnList) : std::nullopt;
}

void ReadDeepGnn(const std::vector<InputFile>& files, Format format, Intake& intake) {
  const DeepGnnOptions& options = intake.options.deepgnn;
  Intake::TextParser parse = deepgnn::ParseJsonLines;
  const char* name = "JSON Lines";
  if (format == Format::kDeepGnnTsv) std::tie(parse, name) = std::pair(&deepgnn::ParseTsv, "TSV");
  if (format == Format::kDeepGnnList)
    std::tie(parse, name) = std::pair(deepgnn::EdgeListParser(options), "edge list");
  intake.summary.Say("read", files[0].name,
                     files.size() > 1 ? " and " + Counted(files.size() - 1, "more part") : "",
                     " (DeepGNN ", name, ")");
  StagedTable& nodes = intake.AddNodeTable("node", /*complete=*/true, /*positional=*/false);
  intake.edges.name = "edge";
  for (const InputFile& file : files) intake.ReadText(file, &nodes, parse);
  intake.EndNodeTable(nodes);
  nodes.complete = nodes.log.size() > 0;
  NameFeatures(nodes, options.input_feature, options.label_feature, intake.summary);
  NameFeatures(intake.edges, std::nullopt, std::nullopt, intake.summary);
  intake.label_advice =
      "say which feature is the label with --label-feature, and which node types are the splits "
      "with --split-types";
}

}  // namespace gannet::internal
