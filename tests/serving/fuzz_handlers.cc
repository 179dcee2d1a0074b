// Any request is answered or refused with an Error, and a client can read the answer. An input's
// first byte picks the method, the graph, and whether the rest is a message or choices for one.

#include <array>
#include <cstdlib>

#include "base/files.h"
#include "base/temporary_folder.h"
#include "gannet/graph_builder.h"
#include "protocol/feature_codec.h"
#include "protocol/limits.h"
#include "server/handlers.h"
#include "tests/serving/requests.h"

namespace gannet::test {
namespace {

using internal::Bytes;
using internal::Generations;
using internal::Method;

// Every kind of column and feature, and rows of up to 90 edges.
Generations& Varied() {
  static Generations served = [] {
    const internal::TemporaryFolder scratch(std::filesystem::temp_directory_path());
    const std::vector<FeatureInfo> features{{"dense", FeatureKind::kDense, DType::kFloat16, 2},
                                            {"sparse", FeatureKind::kSparse, DType::kInt8, 9},
                                            {"text", FeatureKind::kString},
                                            {.name = "history", .temporal = true}};
    GraphBuilder builder(scratch.path() / "graph", {1, features, features});
    const std::array<float, 2> numbers{1, 2};
    const std::array<int64_t, 2> indices{3, 8};
    std::array values{FeatureValue::Numbers(0, numbers), FeatureValue::Numbers(1, numbers, indices),
                      FeatureValue::String(2, "text"),
                      FeatureValue::Numbers(3, std::span(numbers).first(1))};
    values[3].created = 2;
    for (int node = 0; node < 4; ++node) {
      builder.AddNode({.id = node, .type = node % 2, .features = std::span(values).last(node + 1)});
      for (int i = 0; i < 10 * node * node; ++i) {
        builder.AddEdge({node, i % 4, i % 3, static_cast<float>(i % 5), i % 7, i % 7 + 2,
                         std::span(values).first(i % 5)});
      }
    }
    builder.AddToSplit("train", std::array<NodeId, 2>{1, 3});
    builder.Finish();
    return Generations(scratch.path() / "graph", {}, {});
  }();
  return served;
}

Generations& Pick(int number) {
  static Generations named(GANNET_TEST_DATA "/graph-v1/named", {}, {});
  static Generations gaps(GANNET_TEST_DATA "/graph-v1/gaps", {}, {});
  return number < 2 ? Varied() : number == 2 ? named : gaps;
}

// The reply arrives in two pieces, cut anywhere.
void ReadFeatures(const GraphInfo& info, const Bytes& request, std::span<const std::byte> reply,
                  size_t cut) {
  internal::Target target;
  const auto asked = internal::DecodeRequest<internal::FeatureRequest>(request, target);
  if (asked.nodes.empty()) return;
  cut %= reply.size();
  internal::FeatureReply rows;
  DecodeFeatures(info, asked, {{reply.first(cut), reply.subspan(cut)}}, rows);
}

void Fuzz(std::span<const uint8_t> input) {
  if (input.empty()) return;
  const auto method = static_cast<Method>(1 + (input[0] >> 3) % (internal::kMethods - 1));
  Generations& served = Pick(input[0] & 3);
  const GraphInfo& info = served.All()[0]->info();
  const bool raw = (input[0] & 4) != 0;
  const auto rest = input.subspan(1);
  Bytes request = ArbitraryRequest(method, info.identity, raw ? rest.first(0) : rest);
  // Protobuf merges what follows, so raw bytes start from the right identity and may replace it.
  if (raw) request.insert(request.end(), std::as_bytes(rest).begin(), std::as_bytes(rest).end());
  Bytes reply;
  try {
    reply = Answer(served, method, request);
  } catch (const Error& error) {
    // The files are sound, so only the request can be at fault.
    if (error.code() == ErrorCode::kInternal || error.code() == ErrorCode::kDataLoss) throw;
    return;
  }
  if (std::ssize(reply) > internal::kMaxReplyBytes) std::abort();
  if (method == Method::kFeatures) ReadFeatures(info, request, reply, input.back());
}

}  // namespace
}  // namespace gannet::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  gannet::test::Fuzz({data, size});
  return 0;
}
