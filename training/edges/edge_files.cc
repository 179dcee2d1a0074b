#include "training/edges/edge_files.h"

#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "base/pieces.h"
#include "base/quoted.h"
#include "training/distributed/gather.h"
#include "training/edges/edge_answers.h"
#include "training/edges/named_pairs.h"
#include "training/edges/neighborhoods.h"
#include "training/inference/model_layers.h"
#include "training/inference/row_order.h"
#include "training/inference/table_writer.h"
#include "training/inference/user_ids.h"
#include "training/loop/stop_signals.h"
#include "training/tasks/builtin_tasks.h"

namespace gannet::internal {
namespace {

constexpr size_t kRowsAtOnce = 1 << 14;

void CheckQuestion(const Task& task, const PredictionFiles& files, const EdgeQuestion& question) {
  const bool top_k = question.top_k > 0;
  const bool pairs = !question.pairs.empty();
  Require(files.embeddings.empty() && files.attention.empty(),
          "--embeddings and --attention are for a model of nodes; for vectors, use --task embed");
  Require(!top_k || !pairs, "give --top-k or --pairs, not both");
  Require(top_k || !question.keep_known, "--keep-known goes with --top-k");
  Require(!top_k || task.target().name.empty(), "--top-k is for a model of links, and this one ",
          "predicts the labels of edges");
  Require(top_k || pairs || task.name() != kLinkTask,
          "a model of links needs --top-k K or --pairs FILE");
  Require(files.split == kAllNodes || !(top_k || pairs),
          "--split does not go with --top-k or --pairs");
  const bool vectors = task.name() == kEmbedTask && !top_k && !pairs;
  Require(!files.nodes || ((top_k || vectors) && files.split == kAllNodes),
          "for a model of edges, --nodes goes with --top-k or with vectors, and not with --split");
  Require(files.rank.empty() || !(top_k || vectors),
          "--rank does not go with --top-k or with vectors");
  Require(!pairs || !IsSameFile(files.predictions, question.pairs), files.predictions.string(),
          " holds the pairs; choose another file");
}

Array<NodeId> SourcesFor(const EdgeSetState& set, const PredictionFiles& files) {
  Array<NodeId> sources = set.Sources();
  if (!files.nodes) return sources;
  for (const NodeId node : *files.nodes) {
    if (PlaceIn(sources, node)) continue;
    Fail(ErrorCode::kNotFound, "the model's links do not start at a node like ",
         Quoted(set.graph.Names(std::array{node})[0]));
  }
  return Distinct({files.nodes->begin(), files.nodes->end()});
}

// The workers take runs of the sources in turn, and each gets the recommendations of all.
void RecommendTogether(const SampledModel& sampled, const Array<NodeId>& sources,
                       const EdgeQuestion& question, const Workers& workers,
                       const std::function<void(std::span<const Recommendation>)>& take) {
  constexpr size_t kMostInARun = size_t{1} << 22;
  if (workers.size() == 1) return Recommend(sampled, sources, question, take);
  const size_t length = 1 + std::min(sources.size() / workers.size(), kMostInARun / question.top_k);
  const std::vector<std::span<const NodeId>> runs = Pieces(std::span(sources), length);
  for (size_t round = 0; round < runs.size(); round += workers.size()) {
    std::vector<Recommendation> mine;
    if (const size_t i = round + workers.rank(); i < runs.size()) {
      Recommend(sampled, runs[i], question, [&](std::span<const Recommendation> best) {
        mine.insert(mine.end(), best.begin(), best.end());
      });
    }
    for (const Array<Recommendation>& some : GatherArrays<Recommendation>(workers, mine))
      take(some);
  }
}

class EdgeFile {
 public:
  EdgeFile(const SampledModel& sampled, const Task& task, const PredictionFiles& files,
           const Log& log)
      : sampled_(sampled),
        set_(EdgeSetState::Of(sampled.edges)),
        task_(task),
        files_(files),
        ranking_(RankingOfFiles(task, files)),
        table_(files.predictions, files.format, files.replace, log) {}

  std::string WriteBest(const EdgeQuestion& question, const Workers& workers) {
    table_.SetColumns({Blank("source"), Blank("target"), {"score", 0.0F}, {"rank", int64_t{0}}});
    const Array<NodeId> sources = SourcesFor(set_, files_);
    std::vector<Recommendation> waiting;
    RecommendTogether(sampled_, sources, question, workers,
                      [&](std::span<const Recommendation> best) {
                        waiting.insert(waiting.end(), best.begin(), best.end());
                        StopIfAsked();
                        if (waiting.size() >= kRowsAtOnce) AddBest(std::exchange(waiting, {}));
                      });
    AddBest(waiting);
    return Text("the best ", question.top_k, " for each of ", sources.size(), " sources");
  }

  std::string WritePairs(const std::filesystem::path& file) {
    const std::vector<Link> pairs = ReadPairs(set_, file, "");
    SetPairColumns();
    AddPairs(pairs, set_.options.label ? LabelOutputsOfPairs(sampled_, pairs)
                                       : ScorePairs(set_, ModelScorer(sampled_), pairs, {}));
    return Text("predictions for ", pairs.size(), " pairs");
  }

  std::string WriteEdges() {
    SetPairColumns();
    std::vector<std::string> splits{files_.split};
    if (files_.split == kAllNodes) splits = {"train", "val", "test", kOtherLinks};
    std::vector<Link> links;
    std::vector<at::Tensor> outputs;
    for (const std::string& split : splits) {
      StopIfAsked();
      std::ranges::copy(sampled_.edges.links(split), std::back_inserter(links));
      outputs.push_back(LabelOutputsOfSplit(sampled_, split));
    }
    const size_t count = links.size();
    AddPairs(std::move(links), at::cat(outputs));
    return Text("predictions for ", count, " edges");
  }

  std::string WriteVectors() {
    constexpr size_t kVectorsAtOnce = 1 << 18;
    const int64_t width = sampled_.model->options().dimensions;
    table_.SetColumns({Blank("id"), {"embedding", NumberList{std::vector<float>(width), "e_"}}});
    const Array<NodeId> nodes = files_.nodes
                                    ? Distinct({files_.nodes->begin(), files_.nodes->end()})
                                    : set_.graph.Nodes(files_.split);
    for (const std::span<const NodeId> some : Pieces(std::span(nodes), kVectorsAtOnce)) {
      StopIfAsked();
      const Array<float> values = ToArray<float>(sampled_.NodeRows(some, {}).slice(1, 0, width));
      const UserIds ids(set_.graph, some);
      table_.Add(std::ssize(some), [&](int64_t row) {
        const auto first = values.begin() + row * width;
        return Row{ids.At("id", row), {"embedding", NumberList{{first, first + width}, "e_"}}};
      });
    }
    return Text("vectors for ", nodes.size(), " nodes");
  }

  void Finish() {
    StopIfAsked();
    table_.Finish();
  }

 private:
  RowField Blank(const char* key) const { return UserIds::Blank(set_.graph, key); }

  void StopIfAsked() const {
    if (signals_.received() != 0) Fail(ErrorCode::kUnavailable, kStopped);
  }

  void AddBest(const std::vector<Recommendation>& best) {
    Array<NodeId> ends;
    for (const Recommendation& one : best) ends.insert(ends.end(), {one.source, one.target});
    const UserIds ids(set_.graph, ends);
    for (int64_t i = 0; i < std::ssize(best); ++i) {
      table_.Add({ids.At("source", 2 * i),
                  ids.At("target", 2 * i + 1),
                  {"score", best[i].score},
                  {"rank", best[i].rank}});
    }
  }

  Row PairRow(Row row, std::span<const float> outputs) const {
    for (RowField& field : task_.RowOf(outputs)) {
      if (std::ranges::count(files_.omit, field.key) == 0) row.push_back(std::move(field));
    }
    return row;
  }

  void SetPairColumns() {
    table_.SetColumns(
        PairRow({Blank("source"), Blank("target")}, std::vector<float>(task_.width())));
  }

  void AddPairs(std::vector<Link> pairs, at::Tensor outputs) {
    if (ranking_) {
      outputs = outputs.reshape({std::ssize(pairs), task_.width()});
      const Array<int64_t> order = BestFirst(ToArray<double>(ranking_->Of(outputs)));
      const std::vector<Link> unranked = pairs;
      std::ranges::transform(order, pairs.begin(), [&](int64_t place) { return unranked[place]; });
      outputs = outputs.index_select(0, ToTensor(order));
    }
    const Array<float> values = ToArray<float>(outputs);
    std::span<const float> left = values;
    for (const std::span<const Link> some : Pieces(std::span<const Link>(pairs), kRowsAtOnce)) {
      StopIfAsked();
      const Array<NodeId> ends = EndsOf(some);
      const UserIds ids(set_.graph, ends);
      for (int64_t i = 0; i < std::ssize(some); ++i) {
        table_.Add(PairRow({ids.At("source", 2 * i), ids.At("target", 2 * i + 1)},
                           left.first(task_.width())));
        left = left.subspan(task_.width());
      }
    }
  }

  const SampledModel& sampled_;
  const EdgeSetState& set_;
  const Task& task_;
  const PredictionFiles& files_;
  std::optional<Focus> ranking_;
  StopSignals signals_;  // So that the unfinished file is removed.
  TableWriter table_;
};

}  // namespace

std::string WriteEdgeFile(const SampledModel& sampled, const Task& task,
                          const PredictionFiles& files, const EdgeQuestion& question,
                          const Workers& workers, const Log& log) {
  CheckQuestion(task, files, question);
  std::optional<EdgeFile> opened;
  workers.FromFirst([&] {
    opened.emplace(sampled, task, files, log);
    return "";
  });
  if (!opened) {
    const Array<NodeId> sources = SourcesFor(EdgeSetState::Of(sampled.edges), files);
    RecommendTogether(sampled, sources, question, workers, [](std::span<const Recommendation>) {});
    return "";
  }
  EdgeFile& file = *opened;
  std::string written;
  if (question.top_k > 0) {
    written = file.WriteBest(question, workers);
  } else if (!question.pairs.empty()) {
    written = file.WritePairs(question.pairs);
  } else {
    written = task.name() == kEmbedTask ? file.WriteVectors() : file.WriteEdges();
  }
  file.Finish();
  return written;
}

}  // namespace gannet::internal
