#include "training/edges/edge_files.h"

#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "base/pieces.h"
#include "training/edges/edge_answers.h"
#include "training/edges/named_pairs.h"
#include "training/edges/neighborhoods.h"
#include "training/inference/model_layers.h"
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
  Require(!pairs || !IsSameFile(files.predictions, question.pairs), files.predictions.string(),
          " holds the pairs; choose another file");
}

class EdgeFile {
 public:
  EdgeFile(const SampledModel& sampled, const Task& task, const PredictionFiles& files,
           const Log& log)
      : sampled_(sampled),
        set_(EdgeSetState::Of(sampled.edges)),
        task_(task),
        files_(files),
        table_(files.predictions, files.format, files.replace, log) {}

  std::string WriteBest(const EdgeQuestion& question) {
    table_.SetColumns({Blank("source"), Blank("target"), {"score", 0.0F}, {"rank", int64_t{0}}});
    const Array<NodeId> sources = set_.Sources();
    std::vector<Recommendation> waiting;
    Recommend(sampled_, sources, question, [&](std::span<const Recommendation> best) {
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
    size_t count = 0;
    for (const std::string& split : splits) {
      AddPairs(sampled_.edges.links(split), LabelOutputsOfSplit(sampled_, split));
      count += sampled_.edges.links(split).size();
    }
    return Text("predictions for ", count, " edges");
  }

  std::string WriteVectors() {
    constexpr size_t kVectorsAtOnce = 1 << 18;
    const int64_t width = sampled_.model->options().dimensions;
    table_.SetColumns({Blank("id"), {"embedding", NumberList{std::vector<float>(width), "e_"}}});
    const Array<NodeId> nodes = set_.graph.Nodes(files_.split);
    for (const std::span<const NodeId> some : Pieces(std::span(nodes), kVectorsAtOnce)) {
      StopIfAsked();
      const Array<float> values = ToArray<float>(sampled_.NodeRows(some, {}).slice(1, 0, width));
      const UserIds ids(set_.graph, some);
      for (int64_t row = 0; row < std::ssize(some); ++row) {
        const auto first = values.begin() + row * width;
        table_.Add({ids.At("id", row), {"embedding", NumberList{{first, first + width}, "e_"}}});
      }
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

  void AddPairs(std::span<const Link> pairs, const at::Tensor& outputs) {
    const Array<float> values = ToArray<float>(outputs);
    std::span<const float> left = values;
    for (const std::span<const Link> some : Pieces(pairs, kRowsAtOnce)) {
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
  StopSignals signals_;  // So that the unfinished file is removed.
  TableWriter table_;
};

}  // namespace

std::string WriteEdgeFile(const SampledModel& sampled, const Task& task,
                          const PredictionFiles& files, const EdgeQuestion& question,
                          const Log& log) {
  CheckQuestion(task, files, question);
  EdgeFile file(sampled, task, files, log);
  std::string written;
  if (question.top_k > 0) {
    written = file.WriteBest(question);
  } else if (!question.pairs.empty()) {
    written = file.WritePairs(question.pairs);
  } else {
    written = task.name() == kEmbedTask ? file.WriteVectors() : file.WriteEdges();
  }
  file.Finish();
  return written;
}

}  // namespace gannet::internal
