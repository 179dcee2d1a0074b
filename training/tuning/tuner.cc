// Each trial trains in a hidden folder of its own, so it can be resumed, and the best need not be
// trained again. What to try next is a function of the seed and of the trials so far.

#include "training/tuning/tuner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iomanip>

#include "base/clock.h"
#include "training/distributed/attempt.h"
#include "training/loop/overflow.h"
#include "training/settings/settings_table.h"
#include "training/trainer/trainer.h"
#include "training/tuning/pruning.h"
#include "training/tuning/tuning_folder.h"

namespace gannet::internal {
namespace {

constexpr int64_t kDefaultTrials = 20;
// With fewer validation examples, the seed moves a figure about as much as the settings do.
constexpr int64_t kFewestForOneSeed = 2000;
constexpr size_t kFurtherSeeds = 3;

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
    Say(Text("trial ", ranking[0] + 1, " of ", record_.trials.size(),
             " is the best: ", best.flags));
    return {{space_.graph(), ConfigAsTrained(best)}, std::ssize(record_.trials), best.flags};
  }

 private:
  TuningRecord OpenRecord(const Json& chosen, const Graph& stored) {
    const Attempt& attempt = AttemptOf(workers_);
    const std::string saved = workers_.FromFirst(
        [&] { return folder_.emplace(options_.folder, options_.existing, attempt).saved(); });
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

  TrainConfig ConfigAsTrained(const TrialRecord& trial) const {
    TrainConfig config = space_.ConfigOf(trial.proposal);
    if (trial.end != TrialEnd::kFinished) config.epochs = trial.epochs;
    return config;
  }

  // Returns the validation score.
  Score TrainFirstSeed(TrialRecord& trial) const {
    const TrainConfig config = space_.ConfigOf(trial.proposal);
    const double start = Seconds();
    FitOptions options = options_.fit;
    options.run = {.folder = TuningFolder::OfTrial(options_.folder, record_.trials.size()),
                   .existing = ExistingRun::kResume};
    // A start may be of a kind that learns slowly, and ends well.
    const bool may_stop = std::ranges::count(starts_, trial.proposal) == 0;
    options.stop_early = [&](const Progress& progress) {
      if (may_stop && IsBehind(CurveOf(config, progress), record_.trials)) {
        trial.end = TrialEnd::kBehind;
      } else if (IsOutOfTime()) {
        trial.end = TrialEnd::kOutOfTime;
      }
      return trial.end != TrialEnd::kFinished;
    };
    const Progress progress = TrainUntested(space_.graph(), config, workers_, options);
    trial.merit = MeritOf(config, KeptValidation(progress));
    trial.epochs = std::ssize(progress.epochs);
    trial.curve = CurveOf(config, progress);
    trial.seconds = Seconds() - start;
    return KeptValidation(progress);
  }

  bool WouldLead(const TrialRecord& trial) const {
    const std::vector<size_t> ranking = record_.Ranking();
    return ranking.empty() || trial.Standing() > record_.trials[ranking[0]].Standing();
  }

  // Goes on while the trial's mean leads. Returns false if the time ran out before that was
  // settled.
  bool TrainFurtherSeeds(TrialRecord& trial) const {
    TrainConfig config = ConfigAsTrained(trial);
    FitOptions options = options_.fit;
    options.stop_early = [&](const Progress&) { return IsOutOfTime(); };
    while (trial.repeats.size() < kFurtherSeeds && WouldLead(trial)) {
      config.seed = config.NextSeed();
      const Progress progress = TrainUntested(space_.graph(), config, workers_, options);
      if (IsOutOfTime()) return false;
      trial.repeats.push_back(MeritOf(config, KeptValidation(progress)).value);
    }
    return true;
  }

  void Save() {
    record_.seconds = Seconds();
    if (folder_) folder_->Save(record_);
  }

  void Try(const Proposal& proposal) {
    TrialRecord trial{proposal, space_.FlagsOf(proposal)};
    try {
      const bool settled =
          TrainFirstSeed(trial).count >= kFewestForOneSeed || TrainFurtherSeeds(trial);
      // What may be luck must not displace a leader.
      if (!settled && !record_.Ranking().empty()) return;
    } catch (const Overflow&) {
      trial.end = TrialEnd::kDiverged;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnavailable) throw;
      Save();
      Say(Text("saved the tuning in ", options_.folder, "; --resume continues it"));
      throw;
    }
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
    std::string first =
        Text(trial.merit.text, trial.end == TrialEnd::kFinished ? " in " : ", stopped after ",
             trial.epochs, " epochs and ", std::llround(trial.seconds), " s");
    if (trial.repeats.empty()) return first;
    const double change = trial.Standing().first - trial.merit.value;
    return Text(first, ", and ", std::fixed, std::setprecision(4), std::abs(change),
                change > 0 ? " better" : " worse", " over ", 1 + trial.repeats.size(), " seeds");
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
