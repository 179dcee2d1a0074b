#include "cli/import.h"

#include <unistd.h>

#include <cstring>
#include <iomanip>
#include <iostream>
#include <ranges>

#include "base/clock.h"
#include "base/quoted.h"
#include "cli/common/command_line.h"
#include "cli/gannet/commands.h"
#include "datasets/catalog.h"
#include "datasets/import/import.h"
#include "graph_engine/build/reshard.h"
#include "graph_engine/store/format.h"

namespace gannet::cli {
namespace {

using internal::EnumNames;
using internal::ImportOptions;
using internal::Require;
using internal::TextOptions;
using Words = std::vector<std::string>;

// Shows the stage on one line of a terminal, and elsewhere as a line every few seconds.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (terminal_) std::cerr << kEraseLine;
  }

  void Show(const std::string& stage, std::optional<double> done) {
    if (stage == stage_ && internal::MillisecondsSince(shown_) < (terminal_ ? 100 : 5000)) return;
    // Among thousands of parts, a log need not name each.
    if (!terminal_ && done && !stage_.empty() && internal::MillisecondsSince(shown_) < 1000) return;
    stage_ = stage;
    shown_ = internal::Clock::now();
    const int percent = static_cast<int>(100 * done.value_or(0));
    std::cerr << (terminal_ ? kEraseLine : "") << internal::Printable(stage, terminal_ ? 70 : 1000)
              << (percent > 0 ? internal::Text(": ", percent, "%") : "") << (terminal_ ? "" : "\n");
  }

 private:
  static constexpr const char* kEraseLine = "\r\033[K";

  bool terminal_ = isatty(STDERR_FILENO) != 0;
  std::string stage_;
  internal::Clock::time_point shown_;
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

void Print(const std::string& topic, const std::string& text) {
  std::cout << std::left << std::setw(14) << topic << text << '\n';
}

void Import(ImportOptions& options) {
  std::error_code ignored;
  const bool stored =
      !options.path.empty() && exists(options.path / internal::kManifestFile, ignored);
  if (stored ||
      (!exists(options.path, ignored) && internal::FindDataset(options.path.string()) != nullptr)) {
    Require(
        options.normalize == internal::Normalize::kNone && !options.feature_dtype &&
            options.columns.empty() && options.split_types.empty() &&
            std::ranges::all_of(options.tables, [](const auto& paths) { return paths.empty(); }),
        "a stored graph is copied as it is; only --shards, --memory and the flags for edges apply");
    internal::Reshard(GraphArgument{options.path}.Folder(), options.output, options.build);
    return Info(Graph::Open(options.output), /*json=*/false);
  }
  const internal::Summary summary = [&] {
    ProgressLine progress;
    options.progress = [&](const std::string& stage, std::optional<double> done) {
      progress.Show(stage, done);
    };
    return internal::Import(options);
  }();
  for (const auto& [topic, text] : summary.lines) Print(topic, text);
  for (const std::string& note : summary.notes) Print("note", note);
  Print("next", (summary.trainable ? "gannet train " : "gannet info ") + ShellWord(options.output));
}

// A flag whose value is one of some words, each of which stands for a value.
template <class T, class Target>
CLI::Option* AddChoice(CLI::App& command, const std::string& flag, Target& target,
                       const std::vector<std::pair<std::string, T>>& choices,
                       const std::string& help) {
  Words words;
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto set = [&target, choices, words](const std::string& word) {
    target = choices[std::ranges::find(words, word) - words.begin()].second;
  };
  return command.add_option_function<std::string>(flag, set, help)->check(CLI::IsMember(words));
}

template <class Enum, size_t kCount>
void AddChoice(CLI::App& command, const std::string& flag, Enum& target,
               const EnumNames<Enum, kCount>& names, const std::string& help) {
  std::vector<std::pair<std::string, Enum>> choices;
  choices.reserve(kCount);
  for (const std::string_view name : names.names) choices.emplace_back(name, names.Parse(name));
  AddChoice(command, flag, target, choices, help);
}

CLI::Option* AddList(CLI::App& command, const std::string& flag,
                     const std::function<void(const Words&)>& use, const std::string& help) {
  const auto split = [use](const Words& given) {
    Words words;
    for (const std::string& text : given) {
      for (const auto word : std::views::split(text, ','))
        words.emplace_back(word.begin(), word.end());
    }
    use(words);
  };
  return command.add_option_function<Words>(flag, split, help)
      ->allow_extra_args(false)
      ->type_name("A,B,...");
}

// Its value is for every table, or for one, as in "edges=VALUE".
void AddTextFlag(CLI::App& command, const std::string& flag, ImportOptions& options,
                 void (*set)(TextOptions&, const std::string&), const std::string& help) {
  const auto use = [&options, set, flag](const Words& given) {
    for (const std::string& text : given) {
      const std::string table = text.substr(0, text.find('='));
      const bool one = table != text && std::ranges::count(internal::kTableNames.names, table) > 0;
      for (size_t kind = 0; kind < options.text.size(); ++kind) {
        if (one && internal::kTableNames.names[kind] != table) continue;
        try {
          set(options.text[kind], one ? text.substr(table.size() + 1) : text);
        } catch (const Error& error) {
          internal::Fail(error.code(), flag, ": ", error.what());
        }
      }
    }
  };
  command.add_option_function<Words>(flag, use, help)
      ->allow_extra_args(false)
      ->type_name("[TABLE=]VALUE");
}

void AddTextFlags(CLI::App& command, ImportOptions& options) {
  command.option_defaults()->group("Text files (detected unless given)");
  AddTextFlag(
      command, "--separator", options,
      [](TextOptions& text, const std::string& value) {
        static const std::map<std::string, char> kWords{{"comma", ','}, {"semicolon", ';'},
                                                        {"tab", '\t'},  {"\\t", '\t'},
                                                        {"space", ' '}, {"none", '\n'}};
        Require(kWords.contains(value) || (value.size() == 1 && value != "\""),
                "give one character, tab, space or none");
        text.separator = kWords.contains(value) ? kWords.at(value) : value[0];
      },
      "A character, tab, space or none");
  AddTextFlag(
      command, "--header", options,
      [](TextOptions& text, const std::string& value) {
        text.header = EnumNames<int, 2>{{"no", "yes"}}.Parse(value) == 1;
      },
      "yes or no");
  AddTextFlag(
      command, "--decimal", options,
      [](TextOptions& text, const std::string& value) {
        text.decimal = internal::kDecimalNames.Parse(value);
      },
      "point or comma");
  AddTextFlag(
      command, "--comments", options,
      [](TextOptions& text, const std::string& value) {
        text.comments = value == "none" ? "" : value;
      },
      "The characters that start one, or none");
  AddTextFlag(
      command, "--skip-lines", options,
      [](TextOptions& text, const std::string& given) {
        std::string value = given;
        const std::string error = Integer(0, 10000)(value);
        Require(error.empty(), error);
        text.skip_lines = std::stoll(given);
      },
      "Lines above the header or the data");
  command.add_flag("--text-ids", options.text_ids, "Keep ids as names, even if they are integers");
  AddChoice<bool>(command, "--missing-values", options.zero_missing_values,
                  {{"error", false}, {"zero", true}}, "For a feature that is empty or NaN");
  AddChoice(command, "--match-rows", options.match_rows, internal::kMatchRowsNames,
            "How rows without ids find their nodes");

  command.option_defaults()->group(
      "Columns (a name, a number from 1, a range such as 3-last, or none)");
  for (const std::string_view flag : internal::kRoleFlags.names) {
    const auto use = [&options, flag](const Words& words) {
      options.columns[internal::kRoleFlags.Parse(flag)] = words;
    };
    AddList(command, std::string(flag), use, "")->type_name("COLUMN");
  }
}

void AddGraphFlags(CLI::App& command, ImportOptions& options) {
  EdgeRules& rules = options.build.rules;
  command.option_defaults()->group("Edges");
  command.add_flag("--undirected", rules.undirected, "Add each edge's reverse, and merge repeats");
  command.add_flag("--reverse", rules.reverse, "Turn each edge round");
  command.add_flag("--drop-self-loops", rules.drop_self_loops);
  AddChoice<Merge>(command, "--merge", rules.merge,
                   {{"first", Merge::kFirst}, {"sum", Merge::kSum}}, "Merge repeated edges");
  AddChoice<MissingNodes>(command, "--missing-nodes", rules.missing_nodes,
                          {{"error", MissingNodes::kError},
                           {"drop", MissingNodes::kDrop},
                           {"create", MissingNodes::kCreate}},
                          "For an id that the node table lacks");
  AddChoice<bool>(command, "--edges-in", options.edges_in_rows,
                  {{"rows", true}, {"columns", false}}, "For an array of shape (2, 2)");

  command.option_defaults()->group("Features, labels and splits");
  AddChoice(command, "--normalize", options.normalize, internal::kNormalizeNames,
            "Rows to a sum of 1, or columns to a deviation of 1");
  AddChoice<DType>(command, "--feature-dtype", options.feature_dtype,
                   {{"fp32", DType::kFloat32},
                    {"fp16", DType::kFloat16},
                    {"bf16", DType::kBFloat16},
                    {"float32", DType::kFloat32},
                    {"float16", DType::kFloat16},
                    {"bfloat16", DType::kBFloat16}},
                   "");
  command.add_flag_callback(
      "--no-structural-features", [&] { options.structural_features = false; },
      "Leave a graph without features as it is");
  AddList(
      command, "--missing-labels", [&](const Words& words) { options.missing_labels = words; },
      "The labels that mean none");
  command.add_option("--label-separator", options.label_separator,
                     "Between the classes of one node");
  AddList(
      command, "--split-values", [&](const Words& words) { options.split_values = words; },
      "The split column's words for train, val and test");
  AddList(
      command, "--split-types", [&](const Words& words) { options.split_types = words; },
      "The node types that are train, val and test");
  command.add_option("--split-index", options.split_index, "Which of several splits, from 0")
      ->transform(Integer(0, INT32_MAX));
  command
      .add_option("--split-ratios", options.split_ratios,
                  "For a drawn split (default: 0.6,0.2,0.2)")
      ->delimiter(',');
  command.add_option("--seed", options.seed, "For a drawn split")->transform(Integer(0, INT64_MAX));

  command.option_defaults()->group("DeepGNN");
  const CLI::Validator id = Integer(0, INT32_MAX);
  command
      .add_option_function<int>(
          "--input-feature", [&](int value) { options.deepgnn.input_feature = value; },
          "Default: the first with numbers")
      ->transform(id);
  command
      .add_option_function<int>("--label-feature",
                                [&](int value) { options.deepgnn.label_feature = value; })
      ->transform(id);
  const auto set_defaults = [&](const Words& given) {
    for (const std::string& text : given) {
      const size_t equals = text.find('=');
      Require(equals != std::string::npos, "--default takes KEY=VALUE");
      options.deepgnn.defaults[text.substr(0, equals)] = text.substr(equals + 1);
    }
  };
  command
      .add_option_function<Words>("--default", set_defaults,
                                  "A column that an edge list leaves out")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
}

}  // namespace

void AddOutput(CLI::App& command, std::filesystem::path& folder, int& shards, bool& force) {
  AddFile(command, "-o,--output", folder, "The new graph's folder")->type_name("DIR")->required();
  command.add_option("--shards", shards)->transform(Integer(1, kMaxShards))->capture_default_str();
  command.add_flag("--force", force, "Replace a graph that is there");
}

void AddImport(CLI::App& app) {
  const auto options = std::make_shared<ImportOptions>();
  CLI::App& command = *app.add_subcommand(
      "import", "Store your own files, a dataset or a graph as a graph in shards");
  AddFile(command, "PATH", options->path,
          "Planetoid, LINQS, OGB, DGL CSV, npz, DeepGNN, an edge list or a stored graph");
  for (size_t kind = 0; kind < options->tables.size(); ++kind) {
    const auto use = [&paths = options->tables[kind]](const Words& words) {
      paths.assign(words.begin(), words.end());
    };
    command
        .add_option_function<Words>(internal::Text("--", internal::kTableNames.names[kind]), use,
                                    "Text or NumPy: a file, parts or a folder of parts")
        ->type_name("FILE");
  }
  AddOutput(command, options->output, options->build.shards, options->build.force);
  command
      .add_option("--memory", options->build.memory,
                  "The rest goes to temporary files (default: 2G)")
      ->transform(ByteSize())
      ->type_name("SIZE");
  command
      .add_option("--max-unpacked", options->max_unpacked,
                  "The most that compressed input may unpack to")
      ->transform(ByteSize())
      ->type_name("SIZE");
  AddChoice(command, "--format", options->format, internal::kFormatNames,
            "What the text at PATH is");
  AddGraphFlags(command, *options);
  AddTextFlags(command, *options);
  command.callback([options] { Import(*options); });
}

}  // namespace gannet::cli
