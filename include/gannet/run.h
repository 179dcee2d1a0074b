#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gannet/metrics.h"
#include "gannet/score.h"
#include "gannet/weights.h"
#include "gannet/workers.h"

namespace gannet {

// Where a worker's time went, in milliseconds.
struct StepTimes {
  double data = 0;  // Waiting for the loader.
  double compute = 0;
  double reduce = 0;  // Waiting for the all-reduce, and so for slower workers.
  double validation = 0;

  double training() const { return data + compute + reduce; }
  StepTimes& operator+=(const StepTimes& other);
};

// A step, or the steps of an epoch together.
struct Steps {
  int64_t steps = 0;
  int64_t examples = 0;
  double loss = 0;  // The mean over the examples.
  StepTimes times;
};

struct Epoch : Steps {
  int64_t number = 0;  // From 1.
  std::optional<Score> validation;
  double ended = 0;  // Seconds since 1970.
};

struct Progress {
  int64_t step = 0;           // How many are done, and so the next one for Loader::Get.
  std::vector<Epoch> epochs;  // Those that have ended. Their scores lack the tables by class.
  Steps current;              // Since then.
  int64_t kept_epoch = 0;     // Of the last Run::KeepWeights; 0 for none.
};

// A simpler way to answer, to set a model's scores beside.
struct Baseline {
  std::string name;                     // In JSON: "no_edges".
  std::string title;                    // Within a sentence: "the model without edges".
  std::map<std::string, Score> scores;  // By split.
};

// By how much the values of one column lower the loss, against those of other nodes or edges.
struct ColumnImportance {
  std::string column;
  bool of_edges = false;
  double loss = 0;
};

// What to do when the folder holds a run. With kResume, an empty folder starts a new one.
enum class ExistingRun : uint8_t { kRefuse, kResume, kReplace };

struct RunOptions {
  std::filesystem::path folder;  // Empty: nothing is written.
  ExistingRun existing = ExistingRun::kRefuse;
  // Both are saved and shown in the report. A run resumes only with equal settings.
  std::map<std::string, std::string> settings;
  std::map<std::string, std::string> notes;
  std::vector<std::string> classes;  // Their names, for the report.
  Log log;
  // The graph that it trains on. Workers, and a resumed run, must have one of the same content. Fit
  // takes it from the training examples.
  std::optional<Graph> graph;
  // Called on worker 0 just before its first checkpoint, to write further files into the folder.
  std::function<void()> before_first_save;
  // What the scores hold, for the report and for the choice of the best epoch.
  MetricSet metrics = ClassMetrics();
};

// A training run's position and its folder: checkpoint.safetensors, metrics.jsonl, TensorBoard
// events, report.html, and in the end weights.safetensors.
//
// Every worker makes the same calls, but only worker 0 touches the folder, and only the constructor
// exchanges anything. So Save still works when a worker has been lost.
class Run {
 public:
  // When resuming, fills the model and the optimiser's tensors from the checkpoint. Workers that
  // torchrun restarted resume their own run unasked. The model must outlive this object.
  Run(torch::nn::Module& model, const NamedTensors& optimizer, const Workers& workers,
      RunOptions options);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  const Progress& progress() const;
  void Add(const Steps& steps);
  // Adds a line to the metrics and the events.
  const Epoch& EndEpoch(const std::optional<Score>& validation = {}, double validation_ms = 0);

  // Copies the model's weights as the best so far. Checkpoints hold the copy too.
  void KeepWeights();
  // Puts them back, if any were kept. Save before it, so that the run can be continued.
  void RestoreKeptWeights();

  // Replaces the checkpoint, whole or not at all, and brings the report up to date. Weights or an
  // optimiser that are not finite are an error, and leave the last checkpoint as it is.
  void Save();
  // Writes the model's weights, and the report with these scores, named by their splits.
  void Finish(const std::map<std::string, Score>& scores = {},
              const std::vector<Baseline>& baselines = {},
              const std::vector<ColumnImportance>& importance = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gannet
