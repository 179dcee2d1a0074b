#include "cli/gannet/query_flags.h"

#include <memory>

#include "cli/common/command_line.h"
#include "cli/gannet/commands.h"
#include "graph_engine/shard/request_checks.h"

namespace gannet::cli {
namespace {

// Adds groups of flags to one kind of query.
class Kind {
 public:
  Kind(CLI::App& query, const std::shared_ptr<QueryFlags>& flags, const char* name,
       const char* help, const std::string& example_flags)
      : command_(*query.add_subcommand(name, help)), flags_(*flags) {
    command_.fallthrough();
    SetExamples(command_, {std::string("gannet query cora ") + name + " " + example_flags});
    command_.callback([flags, name] { Query(name, *flags); });
  }

  CLI::App* operator->() const { return &command_; }

  Kind& Nodes() {
    CLI::App* group = command_.add_option_group("Nodes");
    group->add_option("--nodes", flags_.nodes, "The nodes' ids or names, separated by commas")
        ->delimiter(',');
    group
        ->add_option("--node", flags_.single_nodes,
                     "One node, whose name may contain commas; may be repeated")
        ->allow_extra_args(false);
    group->require_option();
    return *this;
  }

  Kind& Types(const char* name = "--edge-types",
              const char* help = "Follow only edges of these types, by name or number") {
    List(name, flags_.types, help);
    return *this;
  }

  Kind& Times() {
    List("--times", flags_.times,
         "See the graph as it was at this time; give one time, or one for each node")
        ->transform(Integer(kAlways, kNever));
    return *this;
  }

  Kind& Filter() {
    List("--exclude", flags_.excluded, "Edges to leave out: source,target[,source,target...]");
    return Types().Times();
  }

  Kind& Columns(const std::vector<std::string>& columns) {
    List("--with", flags_.with, "Also print these columns for each edge")
        ->check(CLI::IsMember(columns));
    List("--edge-features", flags_.features,
         "Also print these edge features or columns, by name or number");
    return *this;
  }

  Kind& Seed() {
    command_
        .add_option("--seed", flags_.seed, "The random seed; the same seed gives the same answer")
        ->transform(Integer(0, INT64_MAX));
    return *this;
  }

  Kind& Strategies(const std::string& names) {
    command_.add_option("--strategy", flags_.strategy, "How to choose: " + names)
        ->capture_default_str();
    return Seed();
  }

  Kind& Sampling(const char* name, const char* help) {
    List(name, flags_.fanouts, help)->transform(Integer(kAllNeighbors, kMaxFanout))->required();
    command_
        .add_option("--alpha", flags_.page_rank.alpha,
                    "For page-rank: the chance of returning to the start at each step")
        ->capture_default_str();
    command_
        .add_option("--epsilon", flags_.page_rank.epsilon,
                    "For page-rank: the tolerance; smaller is more exact and slower")
        ->capture_default_str();
    return Strategies(internal::Join(internal::kStrategyNames.names));
  }

  Kind& Draws() {
    command_.add_option("--count", flags_.count, "How many to draw")
        ->transform(Integer(0, INT32_MAX))
        ->required();
    return Types("--types", "Draw only from these types, by name or number")
        .Strategies("uniform, uniform-with-replacement, weighted-with-replacement");
  }

  template <class T>
  CLI::Option* List(const char* name, std::vector<T>& values, const char* help) {
    return command_.add_option(name, values, help)->delimiter(',');
  }

 private:
  CLI::App& command_;
  QueryFlags& flags_;
};

}  // namespace

void AddQuery(CLI::App& app) {
  const auto flags = std::make_shared<QueryFlags>();
  CLI::App& query = *app.add_subcommand("query", "Ask a graph, and print the answer as JSON");
  SetExamples(query,
              {"gannet query cora neighbors --nodes 0,1358", "gannet query cora sample --help"});
  AddGraph(query, flags->graph);
  query.require_subcommand(1);
  const auto kind = [&](const char* name, const char* help, const char* example_flags) {
    return Kind(query, flags, name, help, example_flags);
  };
  const std::vector<std::string> columns{"weights", "types", "times", "positions"};

  kind("nodes", "List the nodes of a split", "--split train")
      ->add_option("--split", flags->split, "The split to list, such as train, val or test")
      ->capture_default_str();
  kind("types", "Print each node's type and weight", "--nodes 0,1358").Nodes();
  kind("degrees", "Count each node's edges", "--nodes 0,1358").Nodes().Filter();
  kind("neighbors", "List all neighbours of each node", "--nodes 0,1 --with weights")
      .Nodes()
      .Filter()
      .Columns(columns);
  Kind sample =
      kind("sample", "Sample neighbours of each node", "--nodes 0,1358 --fanout 5 --seed 1");
  sample.Nodes().Filter().Columns(columns).Sampling(
      "--fanout", "How many neighbours to sample for each node; -1 takes all");
  sample->get_option("--fanout")->expected(1);
  kind("blocks", "Sample several hops, as a block of edges for each layer",
       "--nodes 0 --fanouts 3,2 --with types,times")
      .Nodes()
      .Filter()
      .Columns({"weights", "types", "times"})
      .Sampling(
          "--fanouts",
          "How many neighbours to sample at each hop, from the given nodes outward; -1 takes all");

  Kind features =
      kind("features", "Print each node's features", "--nodes 0 --sparse").Nodes().Times();
  CLI::Option* chosen = features.List("--features", flags->features,
                                      "The features or single columns to print, by name or number "
                                      "(default: features, or each node's TYPE:features)");
  features
      ->add_flag("--all", flags->all_columns,
                 "Print every column of each node by name, with categories, text, times and labels")
      ->excludes(chosen);
  features->add_flag("--sparse", flags->sparse, "Print rows as [index, value] pairs");

  const Kind subgraph =
      kind("subgraph", "Print the subgraph around some nodes, as DeepGNN's sub_graph does",
           "--nodes 0 --hops 2")
          .Nodes()
          .Types();
  subgraph->add_option("--hops", flags->hops, "How many hops the subgraph reaches from the nodes")
      ->transform(Integer(1, internal::kMaxHops))
      ->capture_default_str();
  subgraph->add_flag("--no-reverse-edges", flags->no_reverse_edges,
                     "Do not add the reverse of each edge");
  subgraph->add_flag("--no-self-loops", flags->no_self_loops,
                     "Do not add an edge from each node to itself");

  const Kind walk =
      kind("walk", "Take a random node2vec walk from each node", "--nodes 0,1358 --length 5 -q 2")
          .Nodes()
          .Filter()
          .Seed();
  walk->add_option("--length", flags->walk.length, "The number of steps in a walk")
      ->transform(Integer(1, kMaxFanout))
      ->capture_default_str();
  walk->add_option("-p,--p", flags->walk.p,
                   "The return parameter: above 1, a walk steps back less often")
      ->capture_default_str();
  walk->add_option("-q,--q", flags->walk.q,
                   "The in-out parameter: above 1, a walk stays nearer to where it was")
      ->capture_default_str();

  kind("sample-nodes", "Draw random nodes from the whole graph", "--count 5 --seed 1").Draws();
  kind("sample-edges", "Draw random edges from the whole graph", "--count 5 --seed 1").Draws();
}

}  // namespace gannet::cli
