#include "cli/trainer/printing.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>

#include "gannet/edge_set.h"
#include "gannet/task.h"
#include "training/inputs/usable_columns.h"
#include "training/metrics/scorer.h"

namespace gannet::cli {
namespace {

using internal::Text;
using internal::TrainConfig;
using OrderedJson = nlohmann::ordered_json;

void AddScore(OrderedJson& json, const std::string& prefix, const std::optional<Score>& score) {
  if (!score || score->count == 0) return;
  for (const auto& [name, value] : score->All()) json[prefix + name] = value;
}

// The task's first metric, the loss, and then the other metrics.
void PrintScore(const std::string& split, const std::optional<Score>& score,
                const Figures& figures) {
  if (!score || score->count == 0) return;
  std::vector<Metric> shown = internal::MetricsIn(figures.metrics, *score);
  shown.insert(shown.empty() ? shown.end() : shown.begin() + 1, internal::LossMetric());
  std::cout << std::fixed << std::setprecision(4) << std::left << std::setw(5) << split;
  for (const Metric& metric : shown) {
    std::cout << ' ' << metric.title << ' ' << score->Get(metric.name).value_or(0) << ' ';
  }
  std::cout << " (" << score->count << ' ' << figures.examples << ")\n";
}

// Each on the last of its splits, which is "test" if there is one.
void PrintBaselines(const std::vector<Baseline>& baselines, const Figures& figures) {
  for (const Baseline& baseline : baselines) {
    const std::string split = baseline.scores.contains("test") ? "test" : "val";
    if (!baseline.scores.contains(split)) continue;
    PrintScore(Text(baseline.title, ", on ", split, ":"), baseline.scores.at(split), figures);
  }
}

// The mean of a metric over some seeds, and their standard deviation.
struct Spread {
  double mean = 0;
  double deviation = 0;
  std::vector<double> values;
};

// By metric. Empty for one seed, or without the split.
std::map<std::string, Spread> SpreadsOf(const std::vector<FitResult>& seeds,
                                        const std::string& split) {
  std::map<std::string, Spread> spreads;
  for (const FitResult& seed : seeds) {
    const std::optional<Score> held_out = split == "val" ? seed.validation : seed.test;
    const Score score = split == "train" ? seed.train : held_out.value_or(Score());
    if (seeds.size() == 1 || score.count == 0) continue;
    for (const auto& [name, value] : score.All()) spreads[name].values.push_back(value);
  }
  for (auto& [name, spread] : spreads) {
    const auto count = static_cast<double>(spread.values.size());
    for (const double value : spread.values) spread.mean += value / count;
    double squares = 0;
    for (const double value : spread.values)
      squares += (value - spread.mean) * (value - spread.mean);
    spread.deviation = std::sqrt(squares / std::max(count - 1, 1.0));
  }
  return spreads;
}

void AddSpreads(OrderedJson& json, const std::vector<FitResult>& seeds) {
  if (seeds.size() > 1) json["repeats"] = seeds.size();
  for (const char* split : {"test", "val", "train"}) {
    for (const auto& [name, spread] : SpreadsOf(seeds, split)) {
      json[Text(split, "_", name, "_mean")] = spread.mean;
      json[Text(split, "_", name, "_std")] = spread.deviation;
      json[Text(split, "_", name, "_values")] = spread.values;
    }
  }
}

void PrintSpreads(const std::vector<FitResult>& seeds, const Figures& figures) {
  for (const char* split : {"train", "val", "test"}) {
    const std::map<std::string, Spread> spreads = SpreadsOf(seeds, split);
    if (spreads.empty()) continue;
    std::cout << "mean of " << seeds.size() << " seeds, " << std::left << std::setw(5) << split;
    for (const Metric& metric : figures.metrics.metrics) {
      if (!spreads.contains(metric.name)) continue;
      const Spread& spread = spreads.at(metric.name);
      std::cout << "  " << metric.title << ' ' << spread.mean << " +- " << spread.deviation;
    }
    std::cout << '\n';
  }
}

std::string DescribeSplits(const GraphInfo& info, const TrainConfig& config) {
  std::vector<std::string> sizes;
  for (const char* split : {"train", "val", "test"}) {
    if (config.edges) {
      sizes.push_back(Text(config.edges->links(split).size(), " ", split));
    } else if (info.splits.contains(split)) {
      sizes.push_back(Text(info.splits.at(split), " ", split));
    }
  }
  std::string rule = config.split_by == "time" ? "by time" : "at random";
  if (config.split_by.empty()) rule = "as given";
  return Text(config.edges ? "edges " : "", "split ", rule, ": ", internal::Join(sizes));
}

std::string DescribeWorkers(const TrainFlags& flags, const Workers& workers) {
  const auto counted = [](int count, const char* noun) {
    return Text(count, " ", noun, count == 1 ? "" : "s");
  };
  std::string text = Text(counted(workers.size(), "worker"), " on ", flags.device, " with ",
                          counted(workers.threads(), "thread"));
  if (workers.size() > 1) text += " each";
  if (workers.backend())
    text += workers.backend() == Backend::kNccl ? ", over NCCL" : ", over Gloo";
  return text;
}

}  // namespace

void Announce(const TrainFlags& flags, const TrainConfig& config, const Graph& graph,
              const Workers& workers) {
  const GraphInfo& info = graph.info();
  LogLine(Text(info.nodes, " nodes, ", info.edges, " edges, ",
               config.IsAuto() ? "" : Text(config.features.width, " features, "),
               config.task->Describe()));
  if (!config.split_by.empty() || config.edges) LogLine(DescribeSplits(info, config));
  LogLine(Text(
      "recipe ", config.recipe, ", seed ", config.seed, ": ", DescribeModel(config), "; ",
      config.batch_size > 0 ? Text("batches of ", config.batch_size) : "one batch", ", ",
      config.Sampled() ? "fanouts " + internal::Join(config.fanouts) : "whole neighbourhoods"));
  LogLine(Text("Adam at ", config.learning_rate, " with weight decay ", config.weight_decay,
               "; up to ", config.epochs, " epochs",
               config.patience > 0 ? Text(", patience ", config.patience) : "",
               config.averaging > 0 ? "; the weights are averaged over the last steps" : ""));
  if (config.consistency > 0) {
    LogLine(Text("it also learns from nodes without their labels, with a consistency of ",
                 config.consistency));
  }
  if (config.TrainsOnAllNodes()) {
    LogLine("it trains on every label, so it gives only training figures");
  }
  for (const std::string& note : internal::NotesOnInputs(graph, config)) LogLine(note);
  LogLine(DescribeWorkers(flags, workers));
}

void PrintResult(const TrainFlags& flags, const TrainingResult& training, const Figures& figures,
                 const Graph& graph) {
  const FitResult& result = training.seeds[0];
  const Progress& progress = result.progress;
  const int64_t best = progress.kept_epoch > 0 ? progress.kept_epoch : std::ssize(progress.epochs);
  const CacheStats cache = graph.cache_stats();
  const bool cached = cache.hits + cache.misses > 0;
  if (cached) {
    LogLine(Text("the feature cache had ", std::lround(100 * cache.hit_rate()),
                 "% of the rows asked for"));
  }
  LogLine(Text(std::fixed, std::setprecision(2), result.step_ms,
               " ms a step; the weights of epoch ", best,
               flags.run.empty() ? " were not saved (-o RUN does that)"
                                 : " are in " + flags.run + ", with report.html"));
  if (!flags.json) {
    PrintBaselines(result.baselines, figures);
    PrintScore("train", result.train, figures);
    PrintScore("val", result.validation, figures);
    PrintScore("test", result.test, figures);
    PrintSpreads(training.seeds, figures);
    return;
  }
  OrderedJson json;
  AddScore(json, "test_", result.test);
  AddScore(json, "val_", result.validation);
  AddScore(json, "train_", result.train);
  for (const Baseline& baseline : result.baselines) {
    for (const auto& [split, score] : baseline.scores) {
      AddScore(json, Text(baseline.name, "_", split, "_"), score);
    }
  }
  AddSpreads(json, training.seeds);
  if (training.trials > 0) {
    json["trials"] = training.trials;
    json["flags"] = training.tuned_flags;
  }
  json["epochs"] = progress.epochs.size();
  json["best_epoch"] = best;
  json["steps"] = progress.step;
  json["step_ms"] = result.step_ms;
  if (cached) json["cache_hit_rate"] = cache.hit_rate();
  std::cout << internal::JsonText(json) << '\n';
}

void PrintEvaluation(const TrainFlags& flags, const std::string& split,
                     const Evaluation& evaluation, const Figures& figures) {
  if (evaluation.on_training_nodes) {
    LogLine("this run trained on every label, so this is a training figure");
  }
  if (evaluation.left_out > 0) {
    LogLine(Text("leaving out ", evaluation.left_out, " nodes that the run trained on"));
  }
  const std::string kind = evaluation.on_training_nodes ? "train" : split;
  if (!flags.json) {
    PrintScore(kind, evaluation.score, figures);
    return;
  }
  OrderedJson json = {{"split", split}, {figures.examples, evaluation.score.count}};
  AddScore(json, "", evaluation.score);
  AddScore(json, kind + "_", evaluation.score);
  std::cout << internal::JsonText(json) << '\n';
}

}  // namespace gannet::cli
