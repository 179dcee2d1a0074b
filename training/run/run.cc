#include "gannet/run.h"

#include <ATen/core/Tensor.h>

#include <utility>

#include "base/fail.h"
#include "base/files.h"
#include "base/json.h"
#include "base/publish.h"
#include "training/distributed/agreement.h"
#include "training/distributed/attempt.h"
#include "training/loop/overflow.h"
#include "training/report/report.h"
#include "training/run/module_state.h"
#include "training/run/run_logs.h"
#include "training/run/run_record.h"

namespace gannet {
namespace {

namespace fs = std::filesystem;
using internal::Fail;
using internal::RunRecord;

using internal::Exists;
using internal::FolderLock;
using internal::kFingerprintSetting;

// Settings that are JSON are compared as values, so that their spelling and order do not matter.
bool IsSameValue(const std::string& first, const std::string& second) {
  if (first == second) return true;
  return internal::Json::accept(first) && internal::Json::accept(second) &&
         internal::ParseJson(first) == internal::ParseJson(second);
}

void RequireSameSettings(internal::Settings saved, const RunOptions& options) {
  // A stored run may lack these two, which describe its graph, and then takes them on.
  for (const char* name : {kFingerprintSetting, "edge_direction"}) {
    if (options.settings.contains(name)) saved.emplace(name, options.settings.at(name));
  }
  if (options.graph && saved[kFingerprintSetting] != options.graph->Fingerprint()) {
    Fail(ErrorCode::kFailedPrecondition, "cannot resume ", options.folder, internal::kOtherGraph);
  }
  const auto value = [](const internal::Settings& settings, const std::string& name) {
    return settings.contains(name) ? settings.at(name) : "none";
  };
  for (const internal::Settings* settings : {&std::as_const(saved), &options.settings}) {
    for (const auto& [name, ignored] : *settings) {
      if (IsSameValue(value(saved, name), value(options.settings, name))) continue;
      Fail(ErrorCode::kFailedPrecondition, "cannot resume ", options.folder, ": its ", name, " is ",
           value(saved, name), ", and this run's is ", value(options.settings, name));
    }
  }
}

// The bytes of the checkpoint to continue from, or none. Restarted workers continue what their own
// launch saved.
std::string FindCheckpoint(const RunOptions& options, const internal::Attempt& attempt) {
  const fs::path file = options.folder / internal::kCheckpointFile;
  const bool resume = options.existing == ExistingRun::kResume;
  const bool occupied = internal::HoldsRun(options.folder);
  if (Exists(file) && (resume || attempt.repeated)) {
    std::string bytes(internal::MappedFile(file).text());
    if (attempt.Continues(internal::ParseRunRecord(bytes, file).launch) || resume) return bytes;
  }
  if (occupied && resume) {
    Fail(ErrorCode::kNotFound, "cannot resume ", options.folder, ": it has no ", file.filename());
  }
  if (occupied && options.existing == ExistingRun::kRefuse) {
    internal::RefuseOccupiedFolder(options.folder);
  }
  if (resume && options.log) {
    options.log(internal::Text(options.folder, " has no checkpoint yet, so the run starts afresh"));
  }
  return "";
}

}  // namespace

StepTimes& StepTimes::operator+=(const StepTimes& other) {
  data += other.data;
  compute += other.compute;
  reduce += other.reduce;
  validation += other.validation;
  return *this;
}

struct Run::State {
  void Resume(const std::string& bytes) {
    const fs::path file = options.folder / internal::kCheckpointFile;
    RunRecord saved = internal::ParseRunRecord(bytes, file);
    RequireSameSettings(saved.settings, options);
    internal::Restore(saved.model, file, internal::ParametersAndBuffers(model));
    internal::Restore(saved.optimizer, file, optimizer);
    record.progress = std::move(saved.progress);
    record.kept = std::move(saved.kept);
    if (lock && options.log) {
      options.log(internal::Text("resuming ", options.folder, " after step ", record.progress.step,
                                 " (", record.progress.epochs.size(), " epochs)"));
    }
  }

  // Not before there is something to write, so that a run that fails at once replaces nothing.
  internal::RunLogs& Logs() {
    if (!logs) logs = std::make_unique<internal::RunLogs>(options.folder, record.progress.epochs);
    return *logs;
  }

  void WriteReport(const std::map<std::string, Score>& scores, bool finished,
                   const std::vector<Baseline>& baselines = {},
                   const std::vector<ColumnImportance>& importance = {}) {
    Logs();
    internal::PublishFile(
        options.folder / internal::kReportFile,
        internal::ReportPage({options, record.progress, scores, baselines, importance, finished}),
        options.folder / internal::kCheckpointFile);
  }

  torch::nn::Module& model;
  NamedTensors optimizer;
  RunOptions options;
  RunRecord record;
  std::map<std::string, Score> latest;  // The last validation, with its tables.
  std::unique_ptr<FolderLock> lock;     // Held by the one worker that writes.
  std::unique_ptr<internal::RunLogs> logs;
};

Run::Run(torch::nn::Module& model, const NamedTensors& optimizer, const Workers& workers,
         RunOptions options)
    : state_(new State{model, optimizer, std::move(options)}) {
  State& state = *state_;
  const std::optional<Graph>& graph = state.options.graph;
  internal::RequireSameGraph(workers, graph);
  if (graph && !state.options.folder.empty()) {
    state.options.settings[kFingerprintSetting] = graph->Fingerprint();
  }
  const internal::Attempt& attempt = internal::AttemptOf(workers);
  state.record = {state.options.settings, state.options.notes, attempt.Signature()};
  if (state.options.folder.empty()) {
    internal::Require(state.options.existing != ExistingRun::kResume, "resuming needs a folder");
    return;
  }
  const std::string checkpoint = workers.FromFirst([&] {
    state.lock = internal::TakeFolder(state.options.folder);
    return FindCheckpoint(state.options, attempt);
  });
  if (!checkpoint.empty()) state.Resume(checkpoint);
}

Run::~Run() = default;

const Progress& Run::progress() const { return state_->record.progress; }

void Run::Add(const Steps& steps) {
  state_->record.progress.step += steps.steps;
  Steps& sum = state_->record.progress.current;
  sum.steps += steps.steps;
  sum.times += steps.times;
  if (steps.examples == 0) return;
  sum.examples += steps.examples;
  sum.loss += (steps.loss - sum.loss) *
              (static_cast<double>(steps.examples) / static_cast<double>(sum.examples));
}

const Epoch& Run::EndEpoch(const std::optional<Score>& validation, double validation_ms) {
  Progress& progress = state_->record.progress;
  Epoch epoch{progress.current, std::ssize(progress.epochs) + 1, validation,
              internal::SecondsSince1970()};
  epoch.times.validation += validation_ms;
  if (epoch.validation) {
    state_->latest["val"] = *epoch.validation;
    epoch.validation->classes = std::vector<ClassCounts>();
    epoch.validation->confusion.clear();
    epoch.validation->curve = std::vector<PrecisionAndRecall>();
  }
  if (state_->lock) state_->Logs().Add(epoch);
  progress.current = {};
  return progress.epochs.emplace_back(std::move(epoch));
}

void Run::KeepWeights() {
  state_->record.kept = internal::Snapshot(internal::ParametersAndBuffers(state_->model));
  state_->record.progress.kept_epoch = std::ssize(progress().epochs);
}

void Run::RestoreKeptWeights() {
  if (state_->record.kept.empty()) return;
  internal::Restore(state_->record.kept, "the kept weights",
                    internal::ParametersAndBuffers(state_->model));
}

void Run::Save() {
  State& state = *state_;
  if (!state.lock) return;
  if (!internal::AllFinite(internal::TrainedParameters(state.model)) ||
      !internal::AllFinite(internal::TrainedTables(state.model)) ||
      !internal::AllFinite(state.optimizer)) {
    throw internal::Overflow(
        internal::Text("the weights or their gradients overflowed by step ", progress().step));
  }
  if (const auto hook = std::exchange(state.options.before_first_save, {})) hook();
  state.record.model = internal::Snapshot(internal::ParametersAndBuffers(state.model));
  state.record.optimizer = internal::Snapshot(state.optimizer);
  internal::WriteCheckpoint(state.record, state.options.folder / internal::kCheckpointFile);
  state.WriteReport(state.latest, /*finished=*/false);
}

void Run::Finish(const std::map<std::string, Score>& scores, const std::vector<Baseline>& baselines,
                 const std::vector<ColumnImportance>& importance) {
  State& state = *state_;
  if (!state.lock) return;
  state.record.model = internal::Snapshot(internal::ParametersAndBuffers(state.model));
  internal::WriteRunWeights(state.record, state.options.folder / internal::kWeightsFile);
  state.WriteReport(scores, /*finished=*/true, baselines, importance);
}

}  // namespace gannet
