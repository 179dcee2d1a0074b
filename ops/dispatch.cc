#include "ops/dispatch.h"

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <optional>
#include <string>
#include <type_traits>

#include "ops/cuda_library.h"

namespace gannet::internal {
namespace {

constexpr const char* kNamespace = "gannet";

template <auto kMember>
struct Member {};

// Calls visit(Member, name, signature).
template <class Visit>
void ForEachOperator(Visit visit) {
  const std::string mask = "Tensor ids, int stream, float rate) -> ";
  const std::string pair = "(Tensor[] graph, Tensor row_values, Tensor column_values) -> Tensor";
  const std::string weighted = "(Tensor[] graph, Tensor values, Tensor weights) -> ";
  visit(Member<&Operators::dropout>(), "dropout", "(Tensor x, " + mask + "Tensor");
  visit(Member<&Operators::edge_dropout>(), "edge_dropout",
        "(Tensor[] graph, Tensor x, bool by_column, " + mask + "Tensor");
  visit(Member<&Operators::edge_add>(), "edge_add", pair);
  visit(Member<&Operators::edge_dot>(), "edge_dot", pair);
  visit(Member<&Operators::edge_softmax>(), "edge_softmax",
        "(Tensor[] graph, Tensor scores) -> Tensor");
  visit(Member<&Operators::sum_edges>(), "sum_edges", "(Tensor[] graph, Tensor x) -> Tensor");
  visit(Member<&Operators::weighted_sum>(), "weighted_sum", weighted + "Tensor");
  visit(Member<&Operators::sparse_product>(), "sparse_product",
        "(Tensor[] graph, Tensor entries, Tensor dense) -> Tensor");
  visit(Member<&Operators::weighted_max>(), "weighted_max", weighted + "Tensor[]");
  visit(Member<&Operators::weighted_max_backward>(), "weighted_max_backward",
        "(Tensor[] graph, Tensor[] transpose, Tensor values, Tensor weights, Tensor winners, "
        "Tensor grad) -> Tensor[]");
  const std::string settings = "float negative_slope, " + mask + "Tensor[]";
  const std::string forward = "(Tensor[] graph, Tensor[] tensors, " + settings;
  const std::string backward =
      "(Tensor[] graph, Tensor[] transpose, Tensor[] tensors, Tensor grad, " + settings;
  visit(Member<&Operators::gat>(), "gat", forward);
  visit(Member<&Operators::gat_backward>(), "gat_backward", backward);
  visit(Member<&Operators::score_heads>(), "score_heads",
        "(Tensor[] tensors, int rows, " + mask + "Tensor[]");
  visit(Member<&Operators::score_heads_backward>(), "score_heads_backward",
        "(Tensor[] tensors, Tensor[] grads, " + mask + "Tensor[]");
  visit(Member<&Operators::input_attention>(), "input_attention", forward);
  visit(Member<&Operators::input_attention_backward>(), "input_attention_backward", backward);
}

// Registrations last as long as their library, and these are never destroyed.
torch::Library& NewLibrary(torch::Library::Kind kind, std::optional<c10::DispatchKey> key) {
  return *new torch::Library(kind, kNamespace, key, __FILE__, __LINE__);
}

void Register(c10::DispatchKey key, const Operators& operators) {
  torch::Library& library = NewLibrary(torch::Library::IMPL, key);
  ForEachOperator([&]<auto kMember>(Member<kMember>, const char* name, const std::string&) {
    library.impl(name, operators.*kMember);
  });
}

template <auto kMember, class Result, class... Arguments>
void PointAtDispatcher(Result (*&function)(Arguments...), const char* name) {
  static const auto handle =
      c10::Dispatcher::singleton()
          .findSchemaOrThrow((std::string(kNamespace) + "::" + name).c_str(), "")
          .typed<Result(Arguments...)>();
  function = [](Arguments... arguments) { return handle.call(arguments...); };
}

Operators Define() {
  torch::Library& library = NewLibrary(torch::Library::DEF, std::nullopt);
  Operators operators{};
  ForEachOperator([&]<auto kMember>(Member<kMember>, const char* name, const std::string& rest) {
    library.def((name + rest).c_str());
    // The gradients belong to the public operators, which call these.
    library.impl(name, c10::DispatchKey::Autograd, torch::CppFunction::makeFallthrough());
    PointAtDispatcher<kMember>(operators.*kMember, name);
  });
  Register(c10::DispatchKey::CPU, OperatorsForCpu());
  return operators;
}

}  // namespace

const Operators& Dispatch() {
  static const Operators operators = Define();
  return operators;
}

void RegisterForCuda(const Operators& operators) {
  Dispatch();
  Register(c10::DispatchKey::CUDA, operators);
}

}  // namespace gannet::internal
