#include "datasets/import/import.h"

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <iostream>

#include "base/clock.h"
#include "base/quoted.h"
#include "cli/common/status_line.h"
#include "cli/gannet/commands.h"
#include "datasets/catalog.h"
#include "graph_engine/build/reshard.h"
#include "graph_engine/store/format.h"

namespace gannet::cli {
namespace {

// Shows the stage on one line of a terminal, and elsewhere as a line every few seconds.
class ImportProgress {
 public:
  void Show(const std::string& stage, std::optional<double> done) {
    if (status_.terminal()) {
      if (stage != stage_) status_.Clear();
      status_.Show(Describe(stage, done, /*longest=*/70));
      stage_ = stage;
    } else if (LogLineDue(stage, done)) {
      LogLine(Describe(stage, done, /*longest=*/1000));
      stage_ = stage;
      logged_at_ = internal::Clock::now();
    }
  }

 private:
  static std::string Describe(const std::string& stage, std::optional<double> done,
                              size_t longest) {
    const int percent = static_cast<int>(100 * done.value_or(0));
    return internal::Printable(stage, longest) +
           (percent > 0 ? internal::Text(": ", percent, "%") : "");
  }

  bool LogLineDue(const std::string& stage, std::optional<double> done) const {
    const double milliseconds = internal::MillisecondsSince(logged_at_);
    if (stage == stage_) return milliseconds >= 5000;
    // Among thousands of parts, a log need not name each.
    return !done || stage_.empty() || milliseconds >= 1000;
  }

  StatusLine status_;
  std::string stage_;
  internal::Clock::time_point logged_at_;
};

// The path as one word for a shell, which no command takes for a flag or a dataset.
std::string ShellWord(const std::string& path) {
  std::string word = path.starts_with('-') ? "./" + path : path;
  const auto plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::strchr("/._-+", c) != nullptr;
  };
  if (std::ranges::all_of(word, plain)) return word;
  for (size_t at = word.find('\''); at != std::string::npos; at = word.find('\'', at + 4))
    word.replace(at, 1, "'\\''");
  return "'" + word + "'";
}

void PrintSummary(const internal::Summary& summary, const std::filesystem::path& folder) {
  const auto print = [](const std::string& topic, const std::string& text) {
    std::cout << std::left << std::setw(14) << topic << text << '\n';
  };
  for (const auto& [topic, text] : summary.lines) print(topic, text);
  for (const std::string& note : summary.notes) print("note", note);
  print("next", (summary.trainable ? "gannet train " : "gannet info ") + ShellWord(folder));
}

// Any file or folder that exists comes before a dataset of the same name.
bool NamesGraphOrDataset(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!exists(path, ignored)) return internal::FindDataset(path.string()) != nullptr;
  return exists(path / internal::kManifestFile, ignored);
}

void CopyGraph(const internal::ImportOptions& options) {
  internal::Require(
      options.normalize == internal::Normalize::kNone && !options.feature_dtype &&
          options.columns.empty() && options.column_kinds.empty() &&
          options.label_kind == internal::LabelKind::kDetect && options.split_types.empty() &&
          std::ranges::all_of(options.tables, [](const auto& paths) { return paths.empty(); }),
      "a stored graph is copied as it is; only --shards, --memory and the flags for edges apply");
  internal::Reshard(GraphArgument{options.path}.Folder(), options.output, options.build);
}

internal::Summary ImportWithProgress(internal::ImportOptions options) {
  ImportProgress progress;
  if (!options.base.empty()) options.base = GraphArgument{options.base}.Folder();
  options.progress = [&](const std::string& stage, std::optional<double> done) {
    progress.Show(stage, done);
  };
  return internal::Import(options);
}

}  // namespace

void ImportAndReport(const internal::ImportOptions& options) {
  const bool update =
      !options.base.empty() || !options.removed_nodes.empty() || !options.removed_edges.empty();
  if (!update && NamesGraphOrDataset(options.path)) {
    CopyGraph(options);
    Info(Graph::Open(options.output), /*json=*/false);
  } else {
    PrintSummary(ImportWithProgress(options), options.output);
  }
}

}  // namespace gannet::cli
