#include "python/train/src/edge_index.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <c10/core/InferenceMode.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <numeric>
#include <span>
#include <vector>

#include "base/fail.h"
#include "ops/dispatch.h"

namespace gannet::internal {
namespace {

void CheckEnds(const char* what, std::span<const int64_t> ends, int64_t count) {
  if (ends.empty()) return;
  const auto [low, high] = std::ranges::minmax(ends);
  Require(low >= 0 && high < count, "edge_index has the ", what, " ", low < 0 ? low : high,
          ", and there are ", count, " ", what, " nodes");
}

EdgesByTarget SortByCounting(const EdgeIndex& edges) {
  const at::Tensor pairs = edges.pairs.cpu().contiguous();
  const std::span sources(Data<const int64_t>(pairs), pairs.size(1));
  const std::span targets(sources.data() + sources.size(), sources.size());
  CheckEnds("source", sources, edges.sources);
  CheckEnds("target", targets, edges.targets);
  const int64_t loops = edges.self_loops ? std::min(edges.sources, edges.targets) : 0;
  const auto kept = [&](size_t edge) { return loops == 0 || sources[edge] != targets[edge]; };

  std::vector<int64_t> next(edges.targets + 1);
  for (size_t edge = 0; edge < targets.size(); ++edge)
    next[targets[edge] + 1] += kept(edge) ? 1 : 0;
  for (int64_t node = 0; node < loops; ++node) ++next[node + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  const at::Tensor offsets = at::empty({std::ssize(next)}, at::kLong);
  std::ranges::copy(next, Data<int64_t>(offsets));

  const at::Tensor columns = at::empty({next.back()}, at::kInt);
  const at::Tensor order = edges.self_loops ? at::Tensor() : at::empty({next.back()}, at::kLong);
  auto* const column = Data<int32_t>(columns);
  auto* const given = Data<int64_t>(order);
  for (size_t edge = 0; edge < targets.size(); ++edge) {
    if (!kept(edge)) continue;
    const int64_t place = next[targets[edge]]++;
    column[place] = static_cast<int32_t>(sources[edge]);
    if (given != nullptr) given[place] = static_cast<int64_t>(edge);
  }
  for (int32_t node = 0; node < loops; ++node) column[next[node]] = node;

  const at::Device device = edges.pairs.device();
  return {Adjacency(offsets, columns, edges.sources).To(device),
          order.defined() ? order.to(device) : order};
}

// Equal for equal edges. On the CPU it is of the content, since NumPy may have changed that behind
// PyTorch's back. On a GPU that would mean a wait, so the tensor's place and version stand for it.
std::vector<uint64_t> KeyOf(const EdgeIndex& edges) {
  const at::Tensor& pairs = edges.pairs;
  std::vector<uint64_t> key{static_cast<uint64_t>(edges.targets),
                            static_cast<uint64_t>(edges.sources), edges.self_loops ? 1U : 0U};
  if (pairs.is_cpu()) {
    const at::Tensor plain = pairs.contiguous();
    const XXH128_hash_t hash = XXH3_128bits(plain.const_data_ptr(), plain.nbytes());
    key.insert(key.end(), {hash.low64, hash.high64});
    return key;
  }
  // An entry's weak pointer keeps any other tensor from getting this address.
  key.push_back(reinterpret_cast<uintptr_t>(pairs.unsafeGetTensorImpl()));
  key.push_back(pairs._version());
  key.push_back(reinterpret_cast<uintptr_t>(pairs.const_data_ptr()));
  return key;
}

class RecentEdges {
 public:
  EdgesByTarget Get(const EdgeIndex& edges) {
    constexpr size_t kMostKept = 16;
    const std::vector<uint64_t> key = KeyOf(edges);
    const Owner owner(edges.pairs.getIntrusivePtr());
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
      found->owner = owner;
      return found->sorted;
    }
    entries_.remove_if([](const Entry& entry) { return entry.owner.expired(); });
    if (entries_.size() == kMostKept) entries_.pop_back();
    return entries_.emplace_front(Entry{key, owner, SortByCounting(edges)}).sorted;
  }

 private:
  using Owner = c10::weak_intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl>;
  struct Entry {
    std::vector<uint64_t> key;
    Owner owner;
    EdgesByTarget sorted;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  // The last used first.
};

}  // namespace

at::Tensor EdgesByTarget::Sorted(const std::optional<at::Tensor>& given) const {
  if (!given) return {};
  Require(order.defined(), "values for the edges cannot be combined with self_loops");
  Require(given->dim() == 2 && given->size(0) == order.numel(), "there are ", order.numel(),
          " edges, and values for them of the shape ", given->sizes());
  return given->index_select(0, order);
}

at::Tensor EdgesByTarget::AsGiven(const at::Tensor& sorted) const {
  Require(order.defined(), "values for the edges cannot be combined with self_loops");
  return at::empty_like(sorted).index_copy_(0, order, sorted);
}

EdgesByTarget SortEdges(const EdgeIndex& edges) {
  const at::Tensor& pairs = edges.pairs;
  Require(pairs.dim() == 2 && pairs.size(0) == 2 && pairs.scalar_type() == at::kLong,
          "edge_index must be int64 [2, edges], got ", pairs.scalar_type(), " ", pairs.sizes());
  RequireInRange("the number of target nodes", edges.targets, 0, INT32_MAX);
  // Such a tensor has no version.
  if (!pairs.is_cpu() && pairs.is_inference()) return SortByCounting(edges);
  const c10::InferenceMode outlives_inference(false);
  static auto* const recent = new RecentEdges;  // Its tensors must not be freed after LibTorch.
  return recent->Get(edges);
}

}  // namespace gannet::internal
