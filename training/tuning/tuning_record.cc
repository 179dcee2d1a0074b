#include "training/tuning/tuning_record.h"

#include <algorithm>
#include <numeric>

#include "base/names.h"
#include "training/run/run_folder.h"

namespace gannet::internal {
namespace {

constexpr EnumNames<TrialEnd, 4> kTrialEndNames{{"finished", "behind", "out of time", "diverged"}};

Json EncodeTrial(const TrialRecord& trial) {
  return {{"candidate", trial.proposal.candidate},
          {"changes", trial.proposal.changes},
          {"flags", trial.flags},
          {"end", kTrialEndNames[trial.end]},
          {"merit", trial.merit.value},
          {"val_loss", trial.merit.loss},
          {"result", trial.merit.text},
          {"epochs", trial.epochs},
          {"seconds", trial.seconds},
          {"curve", trial.curve},
          {"repeats", trial.repeats}};
}

TrialRecord DecodeTrial(const Json& json) {
  return {.proposal = {json.at("candidate"), json.at("changes")},
          .flags = json.at("flags"),
          .end = kTrialEndNames.Parse(json.at("end").get<std::string>()),
          .merit = {json.at("merit"), json.at("val_loss"), json.at("result")},
          .epochs = json.at("epochs"),
          .seconds = json.at("seconds"),
          .curve = json.at("curve"),
          .repeats = json.value("repeats", std::vector<double>())};
}

}  // namespace

std::pair<double, double> TrialRecord::Standing() const {
  const double sum = std::accumulate(repeats.begin(), repeats.end(), merit.value);
  return {sum / static_cast<double>(1 + repeats.size()), -merit.loss};
}

std::vector<size_t> TuningRecord::Ranking() const {
  std::vector<size_t> ranking;
  for (size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].end != TrialEnd::kDiverged) ranking.push_back(i);
  }
  std::ranges::stable_sort(ranking, std::greater(), [&](size_t i) { return trials[i].Standing(); });
  return ranking;
}

std::string EncodeTuning(const TuningRecord& record) {
  Json trials = Json::array();
  for (const TrialRecord& trial : record.trials) trials.push_back(EncodeTrial(trial));
  const Json json = {{kTuningKey, 1},
                     {"graph_fingerprint", record.fingerprint},
                     {"given", record.chosen},
                     {"most_trials", record.budget.trials},
                     {"most_minutes", record.budget.minutes},
                     {"seconds", record.seconds},
                     {"launch", record.launch},
                     {"trials", trials}};
  return JsonText(json, 1) + "\n";
}

TuningRecord DecodeTuning(const std::string& text, const std::filesystem::path& file) {
  try {
    const Json json = ParseJson(text);
    Require(json.at(kTuningKey) == 1, "a newer Gannet wrote it; upgrade");
    TuningRecord record{.fingerprint = json.at("graph_fingerprint"),
                        .chosen = json.at("given"),
                        .budget = {json.at("most_trials"), json.at("most_minutes")},
                        .seconds = json.at("seconds"),
                        .launch = json.at("launch")};
    for (const Json& trial : json.at("trials")) record.trials.push_back(DecodeTrial(trial));
    return record;
  } catch (const std::exception& error) {
    Fail(ErrorCode::kFailedPrecondition, "cannot understand ", file, ": ", error.what());
  }
}

}  // namespace gannet::internal
