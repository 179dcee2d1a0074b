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
       const char* help)
      : command_(*query.add_subcommand(name, help)), flags_(*flags) {
    command_.fallthrough();
    command_.callback([flags, name] { Query(name, *flags); });
  }

  CLI::App* operator->() const { return &command_; }

  Kind& Nodes() {
    CLI::App* group = command_.add_option_group("Nodes");
    group->add_option("--nodes", flags_.nodes, "Ids or names, with commas between")->delimiter(',');
    group->add_option("--node", flags_.single_nodes, "One name, which may hold commas; may repeat")
        ->allow_extra_args(false);
    group->require_option();
    return *this;
  }

  Kind& Types(const char* name = "--edge-types") {
    List(name, flags_.types, "Only these types")->transform(Integer(0, kMaxTypeId));
    return *this;
  }

  Kind& Times() {
    List("--times", flags_.times, "As of this time, or of one for each node")
        ->transform(Integer(kAlways, kNever));
    return *this;
  }

  Kind& Filter() {
    List("--exclude", flags_.excluded, "Edges to leave out: source,target[,source,target...]");
    return Types().Times();
  }

  Kind& Columns(const std::vector<std::string>& columns) {
    List("--with", flags_.with, "More about each edge")->check(CLI::IsMember(columns));
    List("--edge-features", flags_.features, "Edge features, by name or number");
    return *this;
  }

  Kind& Seed() {
    command_.add_option("--seed", flags_.seed, "Of the random draws")
        ->transform(Integer(0, INT64_MAX));
    return *this;
  }

  Kind& Strategies(const std::string& names) {
    command_.add_option("--strategy", flags_.strategy, names)->capture_default_str();
    return Seed();
  }

  Kind& Sampling(const char* name, const char* help) {
    List(name, flags_.fanouts, help)->transform(Integer(kAllNeighbors, kMaxFanout))->required();
    command_.add_option("--alpha", flags_.page_rank.alpha, "For page-rank")->capture_default_str();
    command_.add_option("--epsilon", flags_.page_rank.epsilon, "For page-rank")
        ->capture_default_str();
    return Strategies(internal::Join(internal::kStrategyNames.names));
  }

  Kind& Draws() {
    command_.add_option("--count", flags_.count, "How many")
        ->transform(Integer(0, INT32_MAX))
        ->required();
    return Types("--types").Strategies(
        "uniform, uniform-with-replacement, weighted-with-replacement");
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
  AddGraph(query, flags->graph);
  query.require_subcommand(1);
  const auto kind = [&](const char* name, const char* help) {
    return Kind(query, flags, name, help);
  };
  const std::vector<std::string> columns{"weights", "types", "times", "positions"};

  kind("nodes", "The nodes of a split")->add_option("--split", flags->split)->capture_default_str();
  kind("types", "Nodes' types and weights").Nodes();
  kind("degrees", "How many edges nodes have").Nodes().Filter();
  kind("neighbors", "All of nodes' neighbours").Nodes().Filter().Columns(columns);
  Kind sample = kind("sample", "Some of nodes' neighbours");
  sample.Nodes().Filter().Columns(columns).Sampling("--fanout", "How many for each node");
  sample->get_option("--fanout")->expected(1);
  kind("blocks", "A sampled block for each layer")
      .Nodes()
      .Filter()
      .Columns({"weights", "types"})
      .Sampling("--fanouts", "One for each hop from the seeds; -1 takes all");

  Kind features = kind("features", "Nodes' features").Nodes().Times();
  features.List("--features", flags->features, "By name or number (default: features)");
  features->add_flag("--sparse", flags->sparse, "Print rows as [index, value] pairs");

  const Kind subgraph = kind("subgraph", "DeepGNN's subgraph around nodes").Nodes().Types();
  subgraph->add_option("--hops", flags->hops)
      ->transform(Integer(1, internal::kMaxHops))
      ->capture_default_str();
  subgraph->add_flag("--no-reverse-edges", flags->no_reverse_edges);
  subgraph->add_flag("--no-self-loops", flags->no_self_loops);

  const Kind walk = kind("walk", "A node2vec walk from each node").Nodes().Filter().Seed();
  walk->add_option("--length", flags->walk.length, "Steps")
      ->transform(Integer(1, kMaxFanout))
      ->capture_default_str();
  walk->add_option("-p,--p", flags->walk.p, "Above 1, going back is rarer")->capture_default_str();
  walk->add_option("-q,--q", flags->walk.q, "Above 1, going away is rarer")->capture_default_str();

  kind("sample-nodes", "Nodes drawn from the whole graph").Draws();
  kind("sample-edges", "Edges drawn from the whole graph").Draws();
}

}  // namespace gannet::cli
