#include <algorithm>
#include <cmath>
#include <csignal>
#include <numeric>
#include <set>

#include "base/fail.h"
#include "cli/trainer/train.h"
#include "cli/trainer/worker.h"
#include "graph_engine/store/format.h"
#include "training/distributed/launch_variables.h"
#include "training/inference/table_writer.h"
#include "training/loop/stop_signals.h"
#include "training/trainer/trainer.h"

namespace gannet::cli {
namespace {

using internal::LayerPiece;
using internal::Require;
using internal::Text;
using internal::TrainConfig;
using Names = std::vector<std::string>;

// Writes a piece's nodes under the user's own ids.
class NodeNames {
 public:
  NodeNames(const Graph& graph, std::span<const NodeId> nodes)
      : nodes_(nodes), names_(graph.info().named ? graph.Names(nodes) : Names()) {}

  void Write(TableWriter& table, const char* key, int64_t place) const {
    names_.empty() ? table.Integer(key, nodes_[place]) : table.String(key, names_[place]);
  }

 private:
  std::span<const NodeId> nodes_;
  Names names_;
};

Names Numbered(Names columns, const char* prefix, int64_t count) {
  for (int64_t i = 0; i < count; ++i) columns.push_back(Text(prefix, i));
  return columns;
}

std::vector<float> Probabilities(std::span<const float> logits, bool multi_label) {
  const double highest = std::ranges::max(logits);
  double sum = 0;
  for (const float logit : logits) sum += std::exp(logit - highest);
  std::vector<float> shares(logits.size());
  std::ranges::transform(logits, shares.begin(), [&](double logit) {
    return static_cast<float>(multi_label ? 1 / (1 + std::exp(-logit))
                                          : std::exp(logit - highest) / sum);
  });
  return shares;
}

void WriteClasses(TableWriter& table, const FeatureInfo& label, std::span<const float> logits,
                  bool probabilities) {
  const std::vector<float> shares = Probabilities(logits, internal::IsMultiLabel(label));
  if (internal::IsMultiLabel(label)) {
    Names chosen;
    for (size_t c = 0; c < logits.size(); ++c) {
      if (logits[c] > 0) chosen.push_back(label.classes[c]);
    }
    table.Strings("classes", chosen);
  } else {
    const auto best = std::ranges::max_element(logits) - logits.begin();
    table.String("class", label.classes[best]);
    table.Number("probability", shares[best]);
  }
  if (probabilities) table.NamedNumbers("probabilities", label.classes, shares);
}

class Outputs {
 public:
  Outputs(const TrainFlags& flags, const TrainConfig& config, const Graph& graph)
      : config_(config),
        graph_(graph),
        probabilities_(!flags.predict.no_probabilities),
        classes_(flags.predict.output, flags.predict.format, flags.force) {
    Names columns = internal::IsMultiLabel(config.label) ? Names{"id", "classes"}
                                                         : Names{"id", "class", "probability"};
    for (const std::string& name : config.label.classes) {
      if (probabilities_) columns.push_back("p_" + name);
    }
    classes_.Header(columns);
    if (!flags.predict.embeddings.empty()) {
      Require(config.layers() > 1, "a model of one layer has no embeddings");
      embeddings_.emplace(flags.predict.embeddings, flags.predict.format, flags.force)
          .Header(Numbered({"id"}, "e_", config.HiddenWidth()));
    }
    if (!flags.predict.attention.empty()) {
      Require(config.HasAttention(), "--attention is for gat and gatv2, and this run's model is ",
              config.model);
      attention_.emplace(flags.predict.attention, flags.predict.format, flags.force)
          .Header(Numbered({"layer", "node", "neighbor", "weight"}, "head_", config.heads));
    }
  }

  void Take(const LayerPiece& piece) {
    const bool last = piece.layer + 1 == config_.layers();
    if (!last && !attention_) return;
    const NodeNames names(
        graph_, std::span(piece.nodes).first(attention_ ? piece.nodes.size() : piece.rows));
    if (attention_) WriteAttention(*attention_, piece, names);
    for (int64_t row = 0; last && row < piece.rows; ++row) {
      const auto row_of = [&](const Array<float>& rows) {
        const size_t width = rows.size() / piece.rows;
        return std::span(rows).subspan(row * width, width);
      };
      names.Write(classes_, "id", row);
      WriteClasses(classes_, config_.label, row_of(piece.output.values), probabilities_);
      classes_.EndRow();
      if (!embeddings_) continue;
      names.Write(*embeddings_, "id", row);
      embeddings_->Numbers("embedding", row_of(piece.inputs), config_.HiddenWidth());
      embeddings_->EndRow();
    }
  }

  void Finish() {
    if (embeddings_) embeddings_->Finish();
    if (attention_) attention_->Finish();
    classes_.Finish();
  }

 private:
  void WriteAttention(TableWriter& table, const LayerPiece& piece, const NodeNames& names) const {
    const internal::EdgeWeights& edges = piece.output.attention;
    for (size_t edge = 0; edge < edges.rows.size(); ++edge) {
      const std::span heads = std::span(edges.weights).subspan(edge * edges.heads, edges.heads);
      table.Integer("layer", piece.layer + 1);
      names.Write(table, "node", edges.rows[edge]);
      names.Write(table, "neighbor", edges.columns[edge]);
      table.Number("weight", std::accumulate(heads.begin(), heads.end(), 0.0F) /
                                 static_cast<float>(edges.heads));
      table.Numbers("heads", heads, config_.heads);
      table.EndRow();
    }
  }

  const TrainConfig& config_;
  const Graph& graph_;
  bool probabilities_;
  TableWriter classes_;
  std::optional<TableWriter> embeddings_;
  std::optional<TableWriter> attention_;
};

// Not even --force replaces a file that this command, or a server of its graph, may be reading.
void CheckOutputs(const TrainFlags& flags) {
  const ConnectOptions& connect = flags.graph.connect;
  const PredictFlags& outputs = flags.predict;
  std::set<std::filesystem::path> seen;
  for (const std::string& file : {outputs.output, outputs.embeddings, outputs.attention}) {
    if (file.empty()) continue;
    const std::filesystem::path path = internal::Resolve(file);
    Require(seen.insert(path).second, "two outputs go to ", file);
    Require(!internal::IsGraphFileName(path.filename()), file,
            " is the name of a stored graph's file; choose another");
    Require(!internal::IsFileOfRun(path, flags.run), file,
            " belongs to the run; choose another file");
    for (const auto& input :
         {connect.token_file, connect.tls_ca, connect.tls_cert, connect.tls_key}) {
      Require(!internal::IsSameFile(path, input), file,
              " is needed to connect; choose another file");
    }
  }
}

}  // namespace

void Predict(const TrainFlags& flags) {
  Require(internal::ReadLaunch().value_or(internal::Launch{}).size == 1,
          "predict runs in one process; start it without a launcher");
  CheckOutputs(flags);
  const Workers workers = JoinWorkers(flags);
  const internal::SavedRun run = internal::ReadRun(flags.run, LogLine);
  const Graph graph = OpenGraph(flags.graph, workers);
  const internal::LayerFunction layers = internal::LoadLayers(run, graph, workers);

  // So that the unfinished files are removed.
  std::signal(SIGPIPE, SIG_IGN);
  const internal::StopSignals signals;
  Outputs outputs(flags, run.config, graph);
  // Beside the output, since the folder for temporary files is often in memory.
  internal::InferenceOptions options{
      .scratch = flags.predict.output == "-"
                     ? std::filesystem::temp_directory_path()
                     : internal::Resolve(flags.predict.output).parent_path(),
      .attention = !flags.predict.attention.empty()};
  if (!flags.split.empty()) options.splits = {flags.split};
  int64_t layer = -1;
  internal::InferByLayer(graph, run.config, layers, options, [&](const LayerPiece& piece) {
    if (signals.received() != 0) internal::Fail(ErrorCode::kUnavailable, internal::kStopped);
    if (std::exchange(layer, piece.layer) != piece.layer)
      LogLine(Text("layer ", layer + 1, " of ", run.config.layers()));
    outputs.Take(piece);
  });
  outputs.Finish();
  LogLine(Text("wrote predictions for ", internal::SplitSize(graph, options.splits[0]),
               " nodes to ", flags.predict.output));
}

}  // namespace gannet::cli
