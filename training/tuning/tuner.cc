// Each trial trains in a hidden folder of its own, so it can be resumed, and the best need not be
// trained again. What to try next is a function of the seed and of the trials so far.

#include "training/tuning/tuner.h"
#include "training/distributed/attempt.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/clock.h"
#include "base/publish.h"
#include "training/loop/overflow.h"
#include "training/settings/settings_table.h"
#include "training/trainer/trainer.h"
#include "training/tuning/pruning.h"

namespace gannet::internal {
namespace {

constexpr int64_t kDefaultTrials = 20;
constexpr const char* kTrialFolderStart = ".trial-";

// Worker 0's part of a tuning.
class TuningFolder {
 public:
  TuningFolder(const TuningOptions& options, const Attempt& attempt)
      : path_(options.folder), lock_(TakeFolder(path_)) {
    const bool occupied = HoldsRun(path_);
    const ExistingRun existing = IsOf(attempt) ? ExistingRun::kResume : options.existing;
    if (occupied && existing == ExistingRun::kRefuse) RefuseOccupiedFolder(path_);
    if (!occupied || existing != ExistingRun::kResume) {
      RemoveTrialsBut(std::nullopt);
    } else if (Exists(path_ / kTuningFile)) {
      saved_ = MappedFile(path_ / kTuningFile).text();
    } else {
      Fail(ErrorCode::kNotFound, "cannot resume ", path_, ": it holds a run, and no tuning");
    }
  }

  static std::filesystem::path OfTrial(const std::filesystem::path& path, size_t trial) {
    return path / Text(kTrialFolderStart, trial + 1);
  }

  // Empty for a new tuning.
  const std::string& saved() const { return saved_; }
  void Save(const TuningRecord& record) const {
    PublishFile(path_ / kTuningFile, EncodeTuning(record), path_ / kCheckpointFile);
  }

  void RemoveTrialsBut(std::optional<size_t> kept) const {
    std::vector<std::filesystem::path> others;
    for (const std::filesystem::path& entry : std::filesystem::directory_iterator(path_)) {
      const bool trial = entry.filename().string().starts_with(kTrialFolderStart);
      if (trial && (!kept || entry != OfTrial(path_, *kept))) others.push_back(entry);
    }
    for (const std::filesystem::path& other : others) remove_all(other);
  }

  // An earlier call may have done so already.
  void Promote(size_t trial) const {
    for (const char* name : {kTrainingDataFile, kCheckpointFile}) {
      const std::filesystem::path file = OfTrial(path_, trial) / name;
      if (Exists(file)) PublishFile(path_ / name, MappedFile(file).text(), path_ / kCheckpointFile);
    }
    RemoveTrialsBut(std::nullopt);
  }

 private:
  bool IsOf(const Attempt& attempt) const {
    const std::filesystem::path file = path_ / kTuningFile;
    return attempt.repeated && Exists(file) &&
           attempt.Continues(DecodeTuning(std::string(MappedFile(file).text()), file).launch);
  }

  std::filesystem::path path_;
  std::unique_ptr<FolderLock> lock_;
  std::string saved_;
};

class Tuner {
 public:
  Tuner(const Json& chosen, const Graph& stored, const Workers& workers,
        const TuningOptions& options)
      : workers_(workers),
        options_(options),
        record_(OpenRecord(chosen, stored)),
        earlier_seconds_(record_.seconds),
        space_(record_.chosen, stored, options.log),
        starts_(space_.Starts()) {
    if (HasValidation(space_.graph(), space_.ConfigOf(starts_[0]))) return;
    Fail(ErrorCode::kFailedPrecondition, "tuning needs a validation split with labels; import the ",
         "graph with one, or pass --split-by random");
  }

  TuningResult Run() {
    while (record_.trials.empty() || HasBudget()) {
      const std::optional<Proposal> next = Propose();
      if (!next) break;
      Try(*next);
    }
    const std::vector<size_t> ranking = record_.Ranking();
    if (ranking.empty()) Fail(ErrorCode::kFailedPrecondition, "the loss diverged in every trial");
    if (folder_) folder_->Promote(ranking[0]);
    const TrialRecord& best = record_.trials[ranking[0]];
    TrainConfig config = space_.ConfigOf(best.proposal);
    if (best.end != TrialEnd::kFinished) config.epochs = best.epochs;
    Say(Text("trial ", ranking[0] + 1, " of ", record_.trials.size(),
             " is the best: ", best.flags));
    return {{space_.graph(), config}, std::ssize(record_.trials), best.flags};
  }

 private:
  TuningRecord OpenRecord(const Json& chosen, const Graph& stored) {
    const Attempt& attempt = AttemptOf(workers_);
    const std::string saved =
        workers_.FromFirst([&] { return folder_.emplace(options_, attempt).saved(); });
    TuningRecord record{
        .fingerprint = stored.Fingerprint(), .chosen = chosen, .budget = {kDefaultTrials}};
    if (!saved.empty()) record = DecodeTuning(saved, options_.folder / kTuningFile);
    if (record.fingerprint != stored.Fingerprint()) {
      Fail(ErrorCode::kFailedPrecondition, "cannot resume ", options_.folder, kOtherGraph);
    }
    for (const auto& [key, value] : chosen.items()) {
      if (record.chosen.value(key, Json()) == value) continue;
      Fail(ErrorCode::kFailedPrecondition, "cannot resume ", options_.folder,
           ": it was not tuned with that ", key);
    }
    if (options_.budget.trials > 0 || options_.budget.minutes > 0) record.budget = options_.budget;
    record.launch = attempt.Signature();
    return record;
  }

  void Say(const std::string& line) const {
    if (options_.log) options_.log(line);
  }

  double Seconds() const { return earlier_seconds_ + MillisecondsSince(began_) / 1000; }

  // Some time is left for the final scores, and for the baseline that trains once more.
  bool IsOutOfTime() const {
    if (record_.budget.minutes == 0) return false;
    const double limit = 60 * record_.budget.minutes;
    const std::vector<size_t> ranking = record_.Ranking();
    const double closing = ranking.empty() ? limit : record_.trials[ranking[0]].seconds;
    return !workers_
                .FromFirst(
                    [&] { return Seconds() + std::min(closing, limit / 10) >= limit ? "yes" : ""; })
                .empty();
  }

  bool HasBudget() const {
    const int64_t most = record_.budget.trials;
    return (most == 0 || std::ssize(record_.trials) < most) && !IsOutOfTime();
  }

  // Nothing once all that lies near the best trials has been tried.
  std::optional<Proposal> Propose() const {
    constexpr uint64_t kMostDraws = 200;
    std::vector<Json> tried;
    tried.reserve(record_.trials.size());
    for (const TrialRecord& trial : record_.trials)
      tried.push_back(SettingValues(space_.ConfigOf(trial.proposal)));
    const auto is_new = [&](const Proposal& proposal) {
      return std::ranges::count(tried, SettingValues(space_.ConfigOf(proposal))) == 0;
    };
    if (const auto start = std::ranges::find_if(starts_, is_new); start != starts_.end())
      return *start;

    const std::vector<size_t> ranking = record_.Ranking();
    const Stream stream =
        Stream(record_.chosen.value("seed", uint64_t{0})).Fork(record_.trials.size());
    for (uint64_t draw = 0; draw < kMostDraws; ++draw) {
      // The best is the parent half of the time, the second best a quarter, and so on.
      const size_t place = std::countr_zero(stream.Bits(draw));
      const Proposal& parent =
          ranking.empty() ? starts_[0] : record_.trials[ranking[place % ranking.size()]].proposal;
      std::optional<Proposal> near = space_.Near(parent, stream.Fork(draw));
      if (near && is_new(*near)) return near;
    }
    return std::nullopt;
  }

  void TrainTrial(const TrainConfig& config, TrialRecord& trial) const {
    FitOptions options = options_.fit;
    options.run = {.folder = TuningFolder::OfTrial(options_.folder, record_.trials.size()),
                   .existing = ExistingRun::kResume};
    // A start may be of a kind that learns slowly, and ends well.
    const bool may_stop = record_.trials.size() >= starts_.size();
    options.stop_early = [&](const Progress& progress) {
      if (may_stop && IsBehind(CurveOf(config, progress), record_.trials)) {
        trial.end = TrialEnd::kBehind;
      } else if (IsOutOfTime()) {
        trial.end = TrialEnd::kOutOfTime;
      }
      return trial.end != TrialEnd::kFinished;
    };
    try {
      const Progress progress = TrainUntested(space_.graph(), config, workers_, options);
      trial.merit = MeritOf(config, KeptValidation(progress));
      trial.epochs = std::ssize(progress.epochs);
      trial.curve = CurveOf(config, progress);
    } catch (const Overflow&) {
      trial.end = TrialEnd::kDiverged;
    }
  }

  void Save() {
    record_.seconds = Seconds();
    if (folder_) folder_->Save(record_);
  }

  void Try(const Proposal& proposal) {
    TrialRecord trial{proposal, space_.FlagsOf(proposal)};
    const double start = Seconds();
    try {
      TrainTrial(space_.ConfigOf(proposal), trial);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnavailable) throw;
      Save();
      Say(Text("saved the tuning in ", options_.folder, "; --resume continues it"));
      throw;
    }
    trial.seconds = Seconds() - start;
    record_.trials.push_back(trial);
    Save();
    const std::vector<size_t> ranking = record_.Ranking();
    if (folder_)
      folder_->RemoveTrialsBut(ranking.empty() ? std::nullopt : std::optional(ranking[0]));
    const bool best = !ranking.empty() && ranking[0] + 1 == record_.trials.size();
    Say(Text("trial ", record_.trials.size(), ": ", Outcome(trial), best ? ", the best so far" : "",
             "; ", trial.flags, MergesDirections(proposal) ? " (both directions alike)" : ""));
  }

  // No flag says so.
  bool MergesDirections(const Proposal& proposal) const {
    const auto directed = [&](const Proposal& some) {
      const TrainConfig config = space_.ConfigOf(some);
      return config.inputs && config.inputs->shape().directed;
    };
    return directed(starts_[0]) && !directed(proposal);
  }

  static std::string Outcome(const TrialRecord& trial) {
    if (trial.end == TrialEnd::kDiverged) return "the loss diverged";
    return Text(trial.merit.text, trial.end == TrialEnd::kFinished ? " in " : ", stopped after ",
                trial.epochs, " epochs and ", std::llround(trial.seconds), " s");
  }

  const Workers& workers_;
  const TuningOptions& options_;
  Clock::time_point began_ = Clock::now();
  std::optional<TuningFolder> folder_;
  TuningRecord record_;
  double earlier_seconds_;
  SearchSpace space_;
  std::vector<Proposal> starts_;
};

}  // namespace

TuningResult Tune(const Json& chosen, const Graph& stored, const Workers& workers,
                  const TuningOptions& options) {
  return Tuner(chosen, stored, workers, options).Run();
}

}  // namespace gannet::internal
