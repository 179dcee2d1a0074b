// Planetoid's pickles, ind.NAME.*. They are small, and are read into memory whole.

#include <array>

#include "base/fail.h"
#include "datasets/import/formats/dataset_layouts.h"
#include "datasets/import/staging/parallel_reader.h"
#include "datasets/planetoid.h"

namespace gannet::internal {
namespace {

CitationGraph Unpickle(const FileList& files, const InputFile& links, Unpacker& unpacker) {
  constexpr size_t kMostBytes = size_t{256} << 20;
  const std::string leaf = links.Leaf();
  const std::string name = leaf.substr(4, leaf.rfind('.') - 4);
  SourceFiles sources;
  for (const char* part : {"y", "tx", "ty", "allx", "ally", "graph", "test.index"}) {
    const std::string file = Text("ind.", name, ".", part);
    const Bytes bytes = unpacker.Whole(OnlyFile(FilesNamed(files, file), file, links));
    Require(bytes.view.size() <= kMostBytes, file, " is larger than the limit of ", kMostBytes,
            " bytes");
    sources[file] = bytes.view;
  }
  return ReadPlanetoid(name, sources);
}

// Calls add(row, buffer) for each of the rows.
void StageEach(ChunkStream& rows, TableLoader& loader, Destination to,
               const std::function<void(uint64_t, RowBuffer&)>& add) {
  ReadInParallel(rows, loader.context(), loader.graph(), to, [&](Chunk& chunk, RowBuffer& buffer) {
    for (uint64_t row = chunk.begin; row < chunk.end; ++row) {
      try {
        add(row, buffer);
      } catch (const Error& error) {
        throw RowFault{row, Text(": ", error.what()), error.code()};
      }
    }
  });
}

void StagePapers(const CitationGraph& dataset, const std::string& name, TableLoader& loader) {
  StagedNodes& table = loader.graph().AddNodeTable(name, NodeListing::kAllWithoutIds);
  const int input =
      table.Add({.name = "features", .use = FeatureUse::kInput, .width = dataset.vocabulary});
  const int label =
      table.Add({.name = "label", .use = FeatureUse::kLabel, .classes = dataset.classes});
  const int split = table.Add({"split", FeatureUse::kSplit});
  std::vector<int> bits(dataset.papers.size());
  const auto splits = dataset.Splits();
  for (size_t i = 0; i < splits.size(); ++i) {
    for (const NodeId node : splits[i]) bits[node] |= 1 << i;
  }
  StageEach(*RowChunks(name, dataset.papers.size(), /*row_bytes=*/256), loader, {.nodes = &table},
            [&](uint64_t row, RowBuffer& buffer) {
              const CitationGraph::Paper& paper = dataset.papers[row];
              const std::array values{FeatureValue::Numbers(input, paper.counts, paper.words),
                                      FeatureValue::Numbers(label, std::span(&paper.label, 1)),
                                      FeatureValue::Numbers(split, std::span(&bits[row], 1))};
              buffer.Add(NewNode{.features = values});
            });
  loader.graph().EndNodeTable(table);
}

void StageCitations(const CitationGraph& dataset, const std::string& name, TableLoader& loader) {
  // The lists of neighbours have repeats by accident, and every reader merges them.
  loader.graph().conventions().merge_repeats = true;
  StagedEdges& table = loader.graph().AddEdgeTable(name);
  StageEach(*RowChunks(name, dataset.citations.size(), /*row_bytes=*/0), loader, {.edges = &table},
            [&](uint64_t row, RowBuffer& buffer) {
              const NodePair citation = dataset.citations[row];
              buffer.Add(NewEdge{buffer.Key(citation.source), buffer.Key(citation.target)});
            });
}

}  // namespace

bool TryPlanetoid(const FileList& files, TableLoader& loader) {
  const FileList found = FilesWhere(FilesEndingIn(files, ".graph"), [](const InputFile& file) {
    return file.Leaf().starts_with("ind.") && file.Leaf() != "ind.graph";
  });
  if (found.empty()) return false;
  const InputFile links = OnlyFile(found);
  const CitationGraph dataset = Unpickle(files, links, loader.context().unpacker);
  loader.context().summary.Say("read", links.name, " and the files beside it (Planetoid)");
  StagePapers(dataset, links.name, loader);
  StageCitations(dataset, links.name, loader);
  return true;
}

}  // namespace gannet::internal
