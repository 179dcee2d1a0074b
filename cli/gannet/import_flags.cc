#include "cli/gannet/import_flags.h"

#include <algorithm>
#include <ranges>

#include "base/fail.h"
#include "cli/common/command_line.h"
#include "cli/gannet/commands.h"
#include "cli/gannet/folder_flags.h"
#include "datasets/import/options.h"
#include "graph_engine/schema.h"

namespace gannet::cli {
namespace {

using internal::EnumNames;
using internal::ImportOptions;
using internal::Require;
using internal::TextOptions;
using Words = std::vector<std::string>;

template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

// A flag whose value is one of some words, each of which stands for a value.
template <class T, class Target>
void AddChoice(CLI::App& command, const std::string& flag, Target& target,
               const Choices<T>& choices, const std::string& help) {
  // CLI11 runs the last transform first. A Transformer alone would also take the values' numbers.
  command.add_option_function<T>(
             flag, [&target](const T& value) { target = value; }, help)
      ->transform(CLI::Transformer(choices).description(""))
      ->transform(CLI::IsMember(choices))
      ->type_name("WORD");
}

template <class Enum, size_t kCount>
void AddChoice(CLI::App& command, const std::string& flag, Enum& target,
               const EnumNames<Enum, kCount>& names, const std::string& help) {
  Choices<Enum> choices;
  choices.reserve(kCount);
  for (const std::string_view name : names.names) choices.emplace_back(name, names.Parse(name));
  AddChoice(command, flag, target, choices, help);
}

// A list with commas. The flag may be repeated, and an empty value is an empty list.
CLI::Option* AddList(CLI::App& command, const std::string& flag,
                     const std::function<void(Words)>& use, const std::string& help) {
  const auto use_filled = [use](Words words) {
    std::erase(words, "");
    use(std::move(words));
  };
  return command.add_option_function<Words>(flag, use_filled, help)
      ->delimiter(',')
      ->allow_extra_args(false);
}

// A word for each split. One may be empty, as in "0,,2", which CLI11's delimiter would drop.
void AddSplitWords(CLI::App& command, const std::string& flag, Words& words,
                   const std::string& help) {
  const auto split = [&words](const Words& given) {
    for (const std::string& text : given) {
      for (const auto word : std::views::split(text, ','))
        words.emplace_back(word.begin(), word.end());
    }
  };
  command.add_option_function<Words>(flag, split, help)
      ->allow_extra_args(false)
      ->type_name("A,B,C");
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
  command.option_defaults()->group(
      "Text files (detected unless given; edges=VALUE is for one table)");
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
      "What separates cells: a character, tab, space or none");
  AddTextFlag(
      command, "--header", options,
      [](TextOptions& text, const std::string& value) {
        text.header = EnumNames<int, 2>{{"no", "yes"}}.Parse(value) == 1;
      },
      "Whether a row names the columns: yes or no");
  AddTextFlag(
      command, "--decimal", options,
      [](TextOptions& text, const std::string& value) {
        text.decimal = internal::kDecimalNames.Parse(value);
      },
      "The decimal mark: point or comma");
  AddTextFlag(
      command, "--comments", options,
      [](TextOptions& text, const std::string& value) {
        text.comments = value == "none" ? "" : value;
      },
      "The characters that start a comment line, or none");
  AddTextFlag(
      command, "--skip-lines", options,
      [](TextOptions& text, const std::string& given) {
        std::string value = given;
        const std::string error = Integer(0, 10000)(value);
        Require(error.empty(), error);
        text.skip_lines = std::stoll(given);
      },
      "How many lines come before the header or the data");
  AddTextFlag(
      command, "--encoding", options,
      [](TextOptions& text, const std::string& value) { text.encoding = value; },
      "The encoding, such as windows-1252 (default: UTF-8, or what a byte order mark says)");
  command
      .add_option("--time-format", options.time_format,
                  "How dates are written, in strptime's codes, such as %d/%m/%Y")
      ->type_name("FORMAT");
}

// The columns in lists with commas. In "nodes=3,4", both are of the node table.
Words ColumnsIn(const Words& lists) {
  Words columns;
  for (const std::string& list : lists) {
    std::string table;
    for (const auto item : std::views::split(list, ',')) {
      const std::string column(item.begin(), item.end());
      const size_t equals = column.find('=');
      if (equals != std::string::npos) table = column.substr(0, equals + 1);
      if (!column.empty()) columns.push_back(equals == std::string::npos ? table + column : column);
    }
  }
  return columns;
}

void AddColumnFlags(CLI::App& command, ImportOptions& options) {
  using internal::Role;
  static const std::map<Role, const char*> kHelp{
      {Role::kSource, "The node that an edge starts at"},
      {Role::kTarget, "The node that an edge ends at"},
      {Role::kWeight, "An edge's weight"},
      {Role::kType, "An edge's type"},
      {Role::kTime, "When an edge or a node was created"},
      {Role::kRemoved, "When an edge was removed; empty or -1 for never"},
      {Role::kEdgeLabel, "An edge's class or number, to predict"},
      {Role::kEdgeFeature, "An edge's features (default: its other columns)"},
      {Role::kId, "A node's id"},
      {Role::kLabel, "A node's class or number, or a column of 0 and 1 for each class"},
      {Role::kSplit, "Whether a node or an edge is in train, val or test"},
      {Role::kTrainMask, "True for the nodes to train on"},
      {Role::kValMask, "True for the nodes to validate on"},
      {Role::kTestMask, "True for the nodes to test on"},
      {Role::kNodeWeight, "A node's weight when nodes are sampled"},
      {Role::kNodeType, "A node's type"},
      {Role::kFeature, "A node's input features (default: its other columns)"},
      {Role::kIgnored, "Columns to leave out of the graph"}};
  command.option_defaults()->group(
      "Columns (a name, a number from 1, a range such as 3-last, or none; nodes=3 or TYPE=age is "
      "for one table)");
  for (const auto& [role, help] : kHelp) {
    const auto use = [&options, role = role](const Words& lists) {
      options.columns[role] = ColumnsIn(lists);
    };
    command.add_option_function<Words>(std::string(internal::kRoleFlags[role]), use, help)
        ->allow_extra_args(false)
        ->type_name("COLUMN");
  }
  const auto set_kinds = [&options](const Words& given) {
    for (const std::string& text : given) {
      const size_t equals = text.rfind('=');
      Require(equals != std::string::npos, "--column-kinds takes NAME=KIND");
      options.column_kinds[text.substr(0, equals)] =
          internal::kColumnKindNames.Parse(text.substr(equals + 1));
    }
  };
  AddList(command, "--column-kinds", set_kinds,
          "What a column holds: number, vector, category, set, time or text")
      ->type_name("NAME=KIND");
}

void AddEdgeFlags(CLI::App& command, ImportOptions& options) {
  EdgeRules& rules = options.build.rules;
  command.option_defaults()->group("Edges");
  command.add_flag("--undirected", rules.undirected, "Add each edge's reverse, and merge repeats");
  command.add_flag("--reverse", rules.reverse, "Swap each edge's source and target");
  command.add_flag("--drop-self-loops", rules.drop_self_loops,
                   "Leave out edges from a node to itself");
  AddChoice<Merge>(command, "--merge", rules.merge,
                   {{"first", Merge::kFirst}, {"sum", Merge::kSum}},
                   "Merge repeated edges: keep the first, or add them up");
  AddChoice<MissingNodes>(command, "--missing-nodes", rules.missing_nodes,
                          {{"error", MissingNodes::kError},
                           {"drop", MissingNodes::kDrop},
                           {"create", MissingNodes::kCreate}},
                          "What to do with an id that the node table lacks (default: error)");
  AddChoice<bool>(command, "--edges-in", options.edges_in_rows,
                  {{"rows", true}, {"columns", false}},
                  "Where the edges are in an array of shape (2, 2)");
}

void AddNodeFlags(CLI::App& command, ImportOptions& options) {
  command.option_defaults()->group("Nodes and features");
  command.add_flag("--text-ids", options.text_ids, "Keep ids as names, even if they are integers");
  AddChoice(command, "--match-rows", options.match_rows, internal::kMatchRowsNames,
            "Whether row i of a table without ids is the node table's row i, or node i");
  command
      .add_option("--first-id", options.first_id,
                  "The id of the first row of a table without ids (default: 0)")
      ->transform(Integer(0, INT32_MAX));
  AddChoice(command, "--missing-values", options.missing_values, internal::kMissingValuesNames,
            "What to do with a number that is empty or NaN (default: keep it as missing)");
  AddChoice(command, "--sparse-features", options.sparse_features, internal::kSparseFormNames,
            "How --features lists the values that are not zero (default: detect)");
  AddChoice(command, "--normalize", options.normalize, internal::kNormalizeNames,
            "Scale each row of features to a sum of 1, or standardise each column");
  AddChoice<DType>(command, "--feature-dtype", options.feature_dtype,
                   {{"fp32", DType::kFloat32},
                    {"fp16", DType::kFloat16},
                    {"bf16", DType::kBFloat16},
                    {"float32", DType::kFloat32},
                    {"float16", DType::kFloat16},
                    {"bfloat16", DType::kBFloat16}},
                   "The type that the input features are stored as");
  command.add_flag_callback(
      "--no-structural-features", [&] { options.structural_features = false; },
      "Do not derive features for a graph that has none");
}

void AddLabelFlags(CLI::App& command, ImportOptions& options) {
  command.option_defaults()->group("Labels and splits");
  AddList(
      command, "--missing-labels", [&](Words words) { options.missing_labels = std::move(words); },
      "The labels that mean no label (default: -1, NA and the like)")
      ->type_name("A,B");
  AddChoice(command, "--label-kind", options.label_kind, internal::kLabelKindNames,
            "Whether the labels are classes or numbers (default: detect)");
  AddChoice(command, "--spellings", options.spellings, internal::kSpellingsNames,
            "Whether classes or types such as HAM and ham are one (default: refuse)");
  command.add_option("--label-separator", options.label_separator,
                     "What separates the classes of a node that has several");
  AddSplitWords(command, "--split-values", options.split_values,
                "The split column's words for train, val and test");
  AddSplitWords(command, "--split-types", options.split_types,
                "The node types that are train, val and test");
  command
      .add_option("--split-index", options.split_index,
                  "Which split to take from a dataset with several, from 0")
      ->transform(Integer(0, INT32_MAX));
  command
      .add_option("--split-ratios", options.split_ratios,
                  "The shares of a random split, if none is given (default: 0.6,0.2,0.2)")
      ->delimiter(',');
  command.add_option("--seed", options.seed, "The seed of that random split (default: 0)")
      ->transform(Integer(0, INT64_MAX));
}

void AddDeepGnnFlags(CLI::App& command, internal::DeepGnnOptions& options) {
  command.option_defaults()->group("DeepGNN files");
  command
      .add_option("--input-feature", options.input_feature,
                  "The id of the input feature (default: the first with numbers)")
      ->transform(Integer(0, INT32_MAX));
  command
      .add_option("--label-feature", options.label_feature,
                  "The id of the feature that is the label")
      ->transform(Integer(0, INT32_MAX));
  const auto set_defaults = [&](const Words& given) {
    for (const std::string& text : given) {
      const size_t equals = text.find('=');
      Require(equals != std::string::npos, "--default takes KEY=VALUE");
      options.defaults[text.substr(0, equals)] = text.substr(equals + 1);
    }
  };
  command
      .add_option_function<Words>("--default", set_defaults,
                                  "The value of a column that the edge list leaves out")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
}

void AddInputFlags(CLI::App& command, ImportOptions& options) {
  AddFile(command, "PATH", options.path,
          "A whole graph: Planetoid, LINQS, OGB, DGL CSV, npz, DeepGNN, an edge list, or a stored "
          "graph");
  // By TableKind.
  constexpr std::array kHelp{"A table with a row for each edge", "A table with a row for each node",
                             "A table of the nodes' input features",
                             "A table of labels, for all nodes or some"};
  for (size_t kind = 0; kind < options.tables.size(); ++kind) {
    const auto use = [&paths = options.tables[kind]](const Words& words) {
      paths.assign(words.begin(), words.end());
    };
    command
        .add_option_function<Words>(internal::Text("--", internal::kTableNames.names[kind]), use,
                                    kHelp[kind])
        ->type_name(kind == 0 ? "[SOURCE:RELATION:TARGET=]FILE" : "[TYPE=]FILE");
  }
  AddChoice(command, "--format", options.format, internal::kFormatNames,
            "The format of the text at PATH (default: detect)");
}

void AddUpdateFlags(CLI::App& command, ImportOptions& options) {
  command.option_defaults()->group(
      "Updates (the tables add to the old graph, and its flags apply)");
  AddFile(command, "--base", options.base, "The stored graph to start from")->type_name("DIR");
  const auto add = [&](const char* flag, auto& paths, const char* help, const char* form) {
    const auto use = [&paths](const Words& words) { paths.assign(words.begin(), words.end()); };
    command.add_option_function<Words>(flag, use, help)->type_name(form);
  };
  add("--remove-nodes", options.removed_nodes,
      "A list of nodes to take out of it, with their edges", "[TYPE=]FILE");
  add("--remove-edges", options.removed_edges, "A table of edges to take out of it",
      "[SOURCE:RELATION:TARGET=]FILE");
}

}  // namespace

void AddImport(CLI::App& app) {
  const auto options = std::make_shared<ImportOptions>();
  CLI::App& command = *app.add_subcommand(
      "import", "Store your own files, a dataset or a graph as a graph in shards");
  SetExamples(command,
              {"gannet import --edges edges.csv --nodes nodes.csv --undirected -o mine",
               "gannet import --nodes user=users.csv --edges user:rates:item=ratings.csv -o shop",
               "gannet import --base mine --edges today.csv --remove-nodes closed.csv -o mine2",
               "gannet import graph.npz -o mine", "gannet import cora --shards 4 -o cora4"});
  command.footer(
      "A table is text, Parquet, Arrow or NumPy: one file, several parts or a folder of parts, "
      "here or at s3://.\n\n" +
      command.get_footer());
  AddInputFlags(command, *options);
  AddOutput(command, options->output, options->build.shards, options->build.force);
  command
      .add_option("--memory", options->build.memory,
                  "The memory to use; the rest goes to temporary files (default: 2G)")
      ->transform(ByteSize())
      ->type_name("SIZE");
  command
      .add_option("--max-unpacked", options->max_unpacked,
                  "The largest size that compressed input may unpack to")
      ->transform(ByteSize())
      ->type_name("SIZE");
  AddUpdateFlags(command, *options);
  AddEdgeFlags(command, *options);
  AddNodeFlags(command, *options);
  AddLabelFlags(command, *options);
  AddColumnFlags(command, *options);
  AddTextFlags(command, *options);
  AddDeepGnnFlags(command, options->deepgnn);
  command.callback([options, &command] {
    if (!options->base.empty() && command.count("--shards") == 0) options->build.shards = 0;
    ImportAndReport(*options);
  });
}

}  // namespace gannet::cli
