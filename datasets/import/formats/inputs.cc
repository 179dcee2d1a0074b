// Which reader gets which files.

#include <algorithm>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/inputs.h"
#include "datasets/planetoid.h"

namespace gannet::internal {
namespace {

namespace fs = std::filesystem;
using Files = std::vector<InputFile>;
using Tables = std::array<Files, 4>;

Files Matching(const Files& files, const std::function<bool(const InputFile&)>& wanted) {
  Files found;
  std::ranges::copy_if(files, std::back_inserter(found), wanted);
  return found;
}

Files EndingIn(const Files& files, std::string_view ending) {
  return Matching(files, [&](const InputFile& file) { return file.Leaf().ends_with(ending); });
}

Files Named(const Files& files, std::string_view leaf) {
  return Matching(files, [&](const InputFile& file) { return file.Leaf() == leaf; });
}

const InputFile& Only(const Files& files, std::string_view what, const InputFile& beside) {
  Require(!files.empty(), beside.name, " needs ", what, " beside it");
  Require(files.size() == 1, "there is more than one dataset: ", files[0].name, " and ",
          files.back().name, "; give the path of one of them");
  return files[0];
}

Files Unpacked(const Files& files, Unpacker& unpacker) {
  Files all;
  for (const InputFile& file : files) {
    for (InputFile& member : unpacker.Members(file)) {
      Require(!member.name.ends_with("/xl/workbook.xml") && !member.name.ends_with("/content.xml"),
              file.name, " is a spreadsheet; save each sheet as CSV first");
      all.push_back(std::move(member));
    }
  }
  return all;
}

bool IsAboutData(const InputFile& file) {
  const std::string leaf = file.Leaf();
  return leaf.starts_with("readme") || leaf.starts_with("license") || leaf.starts_with("meta.") ||
         leaf.ends_with(".md");
}

// A Planetoid or LINQS dataset may share its folder, so one of its files, or their stem, picks it.
Files WithSiblings(const fs::path& path, Unpacker& unpacker) {
  const std::string name = path.filename();
  std::error_code ignored;
  const bool linqs = path.extension() == ".content" || path.extension() == ".cites";
  if ((!name.starts_with("ind.") && !linqs) || is_directory(path, ignored))
    return unpacker.List(path);
  const std::string stem = linqs ? path.stem().string() : name.substr(0, name.find('.', 4));
  Files files;
  for (const char* ending : {".content", ".cites", ".x", ".y", ".tx", ".ty", ".allx", ".ally",
                             ".graph", ".test.index"}) {
    const fs::path sibling = path.parent_path() / (stem + ending);
    if (exists(sibling, ignored)) files.push_back(unpacker.List(sibling)[0]);
  }
  return files.size() > 1 ? files : unpacker.List(path);
}

void ReadTables(const Tables& tables, Intake& intake) {
  const auto has = [&](TableKind kind) { return !tables[static_cast<int>(kind)].empty(); };
  for (const TableKind kind :
       {TableKind::kNodes, TableKind::kFeatures, TableKind::kLabels, TableKind::kEdges}) {
    if (!has(kind)) continue;
    const int index = static_cast<int>(kind);
    const TableRequest request{
        kind,
        tables[index],
        intake.options.text[index],
        intake.options.columns,
        /*has_labels=*/kind == TableKind::kLabels ||
            (!has(TableKind::kLabels) && !intake.Has(Staged::Use::kLabel)),
        /*has_features=*/kind ==
            (has(TableKind::kFeatures) ? TableKind::kFeatures : TableKind::kNodes)};
    (IsNumpy(request.files[0], intake) ? ReadNumpyTable : ReadTextTable)(request, intake);
  }
}

void ReadPlanetoidFiles(const Files& files, const InputFile& links, Intake& intake) {
  constexpr size_t kMostBytes = size_t{256} << 20;
  const std::string leaf = links.Leaf();
  const std::string name = leaf.substr(4, leaf.rfind('.') - 4);
  SourceFiles sources;
  for (const char* part : {"y", "tx", "ty", "allx", "ally", "graph", "test.index"}) {
    const std::string file = Text("ind.", name, ".", part);
    const Bytes bytes = intake.unpacker.Whole(Only(Named(files, file), file, links));
    Require(bytes.view.size() <= kMostBytes, file, " is larger than the limit of ", kMostBytes,
            " bytes");
    sources[file] = bytes.view;
  }
  const CitationGraph graph = ReadPlanetoid(name, sources);
  intake.summary.Say("read", links.name, " and the files beside it (Planetoid)");
  // Its lists of neighbours have repeats by accident, and every reader merges them.
  if (intake.rules.merge == Merge::kNone) intake.rules.merge = Merge::kFirst;
  StagedTable& table = intake.AddNodeTable(links.name, /*complete=*/true, /*positional=*/true);
  table.Add({.name = "features", .use = Staged::Use::kInput, .width = graph.vocabulary});
  table.Add({.name = "label", .use = Staged::Use::kLabel, .classes = graph.classes});
  table.Add({"split", Staged::Use::kSplit});
  std::vector<int> bits(graph.papers.size());
  const auto splits = graph.Splits();
  for (size_t split = 0; split < splits.size(); ++split) {
    for (const NodeId node : splits[split]) bits[node] |= 1 << split;
  }
  intake.ReadRows(links.name, graph.papers.size(), 256, &table, [&](uint64_t row, Batch& batch) {
    const CitationGraph::Paper& paper = graph.papers[row];
    batch.Add(NewNode{.features = std::array{FeatureValue::Numbers(0, paper.counts, paper.words),
                                             FeatureValue::Numbers(1, std::span(&paper.label, 1)),
                                             FeatureValue::Numbers(2, std::span(&bits[row], 1))}});
  });
  intake.EndNodeTable(table);
  intake.ReadRows(links.name, graph.citations.size(), 0, nullptr, [&](uint64_t row, Batch& batch) {
    batch.Add(
        NewEdge{batch.Key(graph.citations[row].source), batch.Key(graph.citations[row].target)});
  });
}

void ReadLinqs(const Files& files, const InputFile& content, Intake& intake) {
  const TextOptions text{.header = false};
  ReadTextTable(
      {TableKind::kNodes, {content}, text, {{Role::kId, {"1"}}, {Role::kLabel, {"last"}}}}, intake);
  // A line is the cited paper, and then the citing one.
  ReadTextTable({TableKind::kEdges,
                 {Only(EndingIn(files, ".cites"), "a .cites file", content)},
                 text,
                 {{Role::kSource, {"2"}}, {Role::kTarget, {"1"}}}},
                intake);
}

void ReadOgbSplit(const Files& files, Intake& intake) {
  const Files trains = Named(files, "train.csv");
  if (trains.empty()) return;
  const int64_t index = intake.options.split_index;
  Require(index < std::ssize(trains), "there ", trains.size() == 1 ? "is " : "are ",
          Counted(trains.size(), "split"), ", so --split-index must be below that");
  const fs::path folder = fs::path(trains[index].name).parent_path();
  const Files own = Matching(
      files, [&](const InputFile& file) { return fs::path(file.name).parent_path() == folder; });
  const TextOptions text{.separator = ',', .header = false};
  int split = 0;
  for (const char* leaf : {"train.csv", "valid.csv", "test.csv"}) {
    ReadTextTable({.kind = TableKind::kLabels,
                   .files = {Only(Named(own, leaf), leaf, trains[index])},
                   .text = text,
                   .choices = {{Role::kId, {"1"}}},
                   .split = split++},
                  intake);
  }
}

void CheckOgbNodeCount(const InputFile& file, const Intake& intake) {
  const StagedTable* table = intake.DefiningTable();
  const std::string count(Trim(HeadOf(file, intake.unpacker)));
  Require(table == nullptr || count == Text(table->log.size()), file.name, " says that there are ",
          Printable(count), " nodes, but the tables beside it have ",
          table != nullptr ? table->log.size() : 0, " rows");
}

void ReadOgb(const Files& files, const InputFile& mark, Intake& intake) {
  intake.match_rows = MatchRows::kOrder;
  Require(Named(files, "triplet-type-list.csv").empty() && Named(files, "graph-label.csv").empty(),
          mark.name,
          " is of a heterogeneous or many-graph OGB dataset; import its tables with --edges and "
          "--nodes");
  const TextOptions text{',', false, "", 0, Decimal::kPoint};
  const auto read = [&](const char* leaf, TableKind kind, bool for_edges = false) {
    const Files found = Named(files, leaf);
    if (found.empty() && kind != TableKind::kEdges) return false;
    ColumnChoices choices{{Role::kId, {"none"}},
                          {Role::kLabel, {kind == TableKind::kLabels ? "1-last" : "none"}}};
    if (kind == TableKind::kFeatures) choices[Role::kFeature] = {"1-last"};
    ReadTextTable({.kind = kind,
                   .files = {Only(found, leaf, mark)},
                   .text = text,
                   .choices = choices,
                   .for_edges = for_edges},
                  intake);
    return true;
  };
  if (mark.Leaf() == "data.npz") {
    ReadNpzGraph(Unpacked(Matching(files,
                                   [](const InputFile& file) {
                                     return file.Leaf() == "data.npz" ||
                                            file.Leaf() == "node-label.npz";
                                   }),
                          intake.unpacker),
                 intake);
  } else {
    read("node-feat.csv", TableKind::kFeatures);
    read("node-label.csv", TableKind::kLabels);
    CheckOgbNodeCount(mark, intake);
    read("edge.csv", TableKind::kEdges);
    if (read("edge-feat.csv", TableKind::kFeatures, /*for_edges=*/true)) {
      Require(intake.edge_value_rows == intake.edges.log.size(), "edge-feat.csv has ",
              Counted(intake.edge_value_rows, "row"), ", and edge.csv has ",
              intake.edges.log.size());
    }
  }
  ReadOgbSplit(files, intake);
}

// DGL's nodes.csv and edges.csv, and any folder whose files are named for what they hold.
Tables ByName(const Files& files) {
  Tables tables;
  for (const InputFile& file : files) {
    const std::string leaf = file.Leaf();
    const auto says = [&](const char* word) { return leaf.find(word) != std::string::npos; };
    std::optional<TableKind> kind;
    if (says("node") || says("vertices")) kind = TableKind::kNodes;
    if (says("feat")) kind = TableKind::kFeatures;
    if (says("label") || says("target")) kind = TableKind::kLabels;
    if (says("edge")) kind = kind ? std::nullopt : std::optional(TableKind::kEdges);
    if (kind) tables[static_cast<int>(*kind)].push_back(file);
  }
  return tables;
}

void ReadFolder(const Files& files, Intake& intake) {
  const Tables tables = ByName(files);
  // Parts differ only in their numbers. Anything else may be the tables of several types.
  const auto letters = [](const InputFile& file) {
    std::string leaf = file.Leaf();
    std::erase_if(leaf, [](char c) { return c >= '0' && c <= '9'; });
    return leaf;
  };
  bool clear = !tables[0].empty();
  for (const Files& table : tables) {
    for (const InputFile& file : table) {
      clear &= letters(file) == letters(table[0]) &&
               (table.size() == 1 || file.Leaf() != table[0].Leaf() || &file == table.data());
    }
  }
  std::vector<std::string> names;
  std::vector<std::string> unread;
  for (const InputFile& file : files) {
    constexpr size_t kMostListed = 8;
    if (names.size() < kMostListed) names.push_back(file.name);
    if (unread.size() < kMostListed && std::ranges::all_of(ByName({file}), &Files::empty))
      unread.push_back(file.name);
  }
  Require(clear, "cannot tell what ", Join(names), files.size() > names.size() ? " and others" : "",
          " are; name them with --edges, --nodes, --features and --labels");
  ReadTables(tables, intake);
  if (!unread.empty()) intake.summary.Say("ignored", Join(unread));
}

void ReadSelfDescribing(const Files& all, Intake& intake) {
  const Files files = all.size() == 1 ? all : Matching(all, std::not_fn(IsAboutData));
  Require(!files.empty(), "there is no data beside ", all[0].name);
  const Format format = intake.options.format;
  if (format == Format::kEdges) return ReadTables({files}, intake);
  if (format != Format::kDetect) return ReadDeepGnn(files, format, intake);

  const Files planetoid = Matching(EndingIn(files, ".graph"), [](const InputFile& file) {
    return file.Leaf().starts_with("ind.") && file.Leaf() != "ind.graph";
  });
  if (!planetoid.empty()) return ReadPlanetoidFiles(files, Only(planetoid, "", files[0]), intake);
  if (const Files content = EndingIn(files, ".content"); !content.empty()) {
    return ReadLinqs(files, Only(content, "", files[0]), intake);
  }
  for (const char* mark : {"num-node-list.csv", "data.npz"}) {
    const Files found = Matching(Named(files, mark), [](const InputFile& file) {
      return fs::path(file.name).parent_path().filename() == "raw";
    });
    if (!found.empty()) return ReadOgb(files, Only(found, "", files[0]), intake);
  }
  if (files.size() == 1 && files[0].Leaf().ends_with(".npz")) {
    if (const Files members = Unpacked(files, intake.unpacker); members[0].name != files[0].name) {
      return ReadNpzGraph(members, intake);
    }
  }
  if (files.size() == 1 && IsNumpy(files[0], intake)) return ReadTables({files}, intake);
  if (EndingIn(files, ".npy").size() == files.size()) return ReadNpzGraph(files, intake);
  if (files.size() == 1 || ByName(files)[0].empty()) {
    if (const std::optional<Format> found = DetectDeepGnn(files[0], intake))
      return ReadDeepGnn(files, *found, intake);
  }
  return files.size() == 1 ? ReadTables({files}, intake) : ReadFolder(files, intake);
}

}  // namespace

Inputs ListInputs(const ImportOptions& options, Unpacker& unpacker) {
  Inputs inputs;
  if (!options.path.empty()) inputs.files = WithSiblings(options.path, unpacker);
  if (inputs.files.size() == 1) inputs.files = Unpacked(inputs.files, unpacker);
  for (size_t kind = 0; kind < inputs.tables.size(); ++kind) {
    for (const fs::path& path : options.tables[kind]) {
      const Files files = Unpacked(unpacker.List(path), unpacker);
      for (const InputFile& file : files) {
        if (files.size() == 1 || !IsAboutData(file)) inputs.tables[kind].push_back(file);
      }
      Require(!inputs.tables[kind].empty(), path, " has no data");
    }
  }
  return inputs;
}

std::unique_ptr<Intake> ReadInputs(const Inputs& inputs, const ImportOptions& options,
                                   Scratch& scratch, Unpacker& unpacker) {
  const auto read = [&](bool with_names) {
    auto intake = std::make_unique<Intake>(options, scratch, unpacker, with_names);
    if (inputs.files.empty()) {
      ReadTables(inputs.tables, *intake);
    } else {
      ReadSelfDescribing(inputs.files, *intake);
    }
    return intake;
  };
  try {
    return read(options.text_ids);
  } catch (const NeedNames& id) {
    unpacker.Forgive();
    std::unique_ptr<Intake> intake = read(/*with_names=*/true);
    intake->summary.Say("ids",
                        "names, since not all are integers; the first that is not: ", id.where);
    return intake;
  }
}

}  // namespace gannet::internal
