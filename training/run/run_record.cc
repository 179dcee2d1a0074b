#include "training/run/run_record.h"

#include <array>

#include "base/json.h"

namespace gannet::internal {
namespace {

constexpr int kNewestRunVersion = 2;

// A Gannet that reads only version 1 would overlook these settings, and misread the run.
int VersionFor(const Settings& settings) {
  for (const char* name : {"encoders", "target", "split_by", "averaging", "warm_start"}) {
    if (settings.contains(name)) return 2;
  }
  return 1;
}

using Part = std::pair<std::string_view, StoredTensors RunRecord::*>;
constexpr std::array kParts{Part{"model/", &RunRecord::model},
                            Part{"optimizer/", &RunRecord::optimizer},
                            Part{"kept/", &RunRecord::kept}};

Json Encode(const Steps& steps) {
  const StepTimes& ms = steps.times;
  return {{"steps", steps.steps},
          {"examples", steps.examples},
          {"loss", steps.loss},
          {"ms", {ms.data, ms.compute, ms.reduce, ms.validation}}};
}

Steps DecodeSteps(const Json& json) {
  const Json& ms = json.at("ms");
  const Steps steps{json.at("steps"), json.at("examples"), json.at("loss"),
                    StepTimes{ms.at(0), ms.at(1), ms.at(2), ms.at(3)}};
  Require(steps.steps >= 0 && steps.examples >= 0, "a count is negative");
  return steps;
}

Json Encode(const Progress& progress) {
  Json epochs = Json::array();
  for (const Epoch& epoch : progress.epochs) {
    Json& json = epochs.emplace_back(Encode(epoch));
    json["ended"] = epoch.ended;
    if (!epoch.validation) continue;
    json["val"]["count"] = epoch.validation->count;
    for (const auto& [name, value] : epoch.validation->All()) json["val"][name] = value;
  }
  return {{"step", progress.step},
          {"epochs", std::move(epochs)},
          {"current", Encode(progress.current)},
          {"kept_epoch", progress.kept_epoch}};
}

Progress DecodeProgress(const Json& json) {
  Progress progress{.step = json.at("step"),
                    .current = DecodeSteps(json.at("current")),
                    .kept_epoch = json.at("kept_epoch")};
  for (const Json& entry : json.at("epochs")) {
    Epoch epoch{DecodeSteps(entry), std::ssize(progress.epochs) + 1, {}, entry.at("ended")};
    if (entry.contains("val")) {
      const Json& figures = entry["val"];
      Score score{.loss = figures.at("loss"), .count = figures.at("count")};
      for (const auto& [name, value] : figures.items()) {
        if (name != "count") score.Set(name, value);
      }
      epoch.validation = score;
    }
    progress.epochs.push_back(epoch);
  }
  return progress;
}

Json Header(const RunRecord& record) {
  return {{"version", VersionFor(record.settings)}, {"settings", record.settings}};
}

RunRecord Decode(Safetensors content) {
  Require(content.metadata.contains(kRunKey), "no training run wrote it");
  const Json json = ParseJson(content.metadata[kRunKey]);
  Require(json.at("version").get<int>() <= kNewestRunVersion, "a newer Gannet wrote it; upgrade");
  RunRecord record{.settings = json.at("settings"), .edited = !content.checked};
  if (!json.contains("progress")) {
    record.model = std::move(content.tensors);
    return record;
  }
  record.notes = json.at("notes").get<Settings>();
  record.launch = json.at("launch");
  record.progress = DecodeProgress(json["progress"]);
  for (auto& [name, tensor] : content.tensors) {
    for (const auto& [prefix, part] : kParts) {
      if (name.starts_with(prefix)) std::swap((record.*part)[name.substr(prefix.size())], tensor);
    }
  }
  return record;
}

}  // namespace

void WriteCheckpoint(const RunRecord& record, const std::filesystem::path& file) {
  Json json = Header(record);
  json["notes"] = record.notes;
  json["launch"] = record.launch;
  json["progress"] = Encode(record.progress);
  Safetensors content{.metadata = {{kRunKey, JsonText(json)}}};
  for (const auto& [prefix, part] : kParts) {
    for (const auto& [name, tensor] : record.*part) content.tensors[Text(prefix, name)] = tensor;
  }
  WriteSafetensors(content, file);
}

void WriteRunWeights(const RunRecord& record, const std::filesystem::path& file) {
  WriteSafetensors({record.model, {{kRunKey, JsonText(Header(record))}}}, file,
                   file.parent_path() / kCheckpointFile);
}

RunRecord ParseRunRecord(std::string_view bytes, const std::filesystem::path& file) {
  Safetensors content = ParseSafetensors(bytes, file);
  try {
    return Decode(std::move(content));
  } catch (const std::exception& error) {
    Fail(ErrorCode::kFailedPrecondition, "cannot understand ", file, ": ", error.what());
  }
}

std::string NumberText(double number) { return Json(number).dump(); }

}  // namespace gannet::internal
