#include "training/inputs/device_features.h"

#include <ATen/ops/zeros.h>
#include <c10/core/InferenceMode.h>

#include <mutex>

#include "gannet/tensor_batch.h"

namespace gannet::internal {

DeviceFeatures::DeviceFeatures(at::Device device, int64_t rows, int64_t width) : heat_(rows) {
  const c10::InferenceMode outlives_inference(false);
  const Upload upload(device);
  table_ = at::zeros({rows, width}, at::TensorOptions(upload.device()).dtype(at::kFloat));
}

at::Tensor DeviceFeatures::Gather(std::span<const NodeId> nodes, const Reader& read) {
  const Upload upload(table_.device());
  Array<int64_t> missing;
  at::Tensor gathered = Lookup(nodes, upload, missing);
  if (!missing.empty()) {
    Array<NodeId> ids;
    for (const int64_t place : missing) ids.push_back(nodes[place]);
    const at::Tensor rows =
        SentTo(upload.device(), ToTensor(read(missing)).view({std::ssize(ids), table_.size(1)}));
    gathered.index_copy_(0, SentTo(upload.device(), ToTensor(std::move(missing))), rows);
    Offer(ids, rows, upload);
  }
  upload.Finish();
  return upload.HandOver(std::move(gathered));
}

at::Tensor DeviceFeatures::Lookup(std::span<const NodeId> nodes, const Upload& upload,
                                  Array<int64_t>& missing) {
  constexpr uint8_t kHottest = 15;
  Array<int32_t> slots(nodes.size(), 0);
  const std::shared_lock lock(mutex_);
  const bool full = owners_.size() == heat_.size();
  for (int64_t place = 0; place < std::ssize(nodes); ++place) {
    const auto found = slots_.find(nodes[place]);
    if (found == slots_.end()) {
      missing.push_back(place);
      continue;
    }
    slots[place] = static_cast<int32_t>(found->second);
    std::atomic<uint8_t>& heat = heat_[found->second];
    if (full && heat < kHottest) ++heat;
  }
  return table_.index_select(0, SentTo(upload.device(), ToTensor(std::move(slots))));
}

void DeviceFeatures::Offer(std::span<const NodeId> nodes, const at::Tensor& rows,
                           const Upload& upload) {
  Array<int64_t> taken;
  Array<int64_t> slots;
  const std::unique_lock lock(mutex_);
  // One copy must not write a slot twice. So a call fills free slots or else evicts, and the hand
  // goes round once at most.
  const int64_t free = std::ssize(heat_) - std::ssize(owners_);
  int64_t chances = free > 0 ? free : std::ssize(heat_);
  for (int64_t row = 0; row < std::ssize(nodes) && chances > 0; ++row) {
    if (slots_.contains(nodes[row])) continue;
    --chances;
    const int64_t slot = free > 0 ? std::ssize(owners_) : Evict();
    if (slot < 0) continue;
    if (free > 0) owners_.emplace_back();
    owners_[slot] = nodes[row];
    slots_[nodes[row]] = slot;
    taken.push_back(row);
    slots.push_back(slot);
  }
  const at::Device device = upload.device();
  table_.index_copy_(0, SentTo(device, ToTensor(std::move(slots))),
                     rows.index_select(0, SentTo(device, ToTensor(std::move(taken)))));
}

int64_t DeviceFeatures::Evict() {
  const int64_t slot = hand_;
  hand_ = (hand_ + 1) % std::ssize(owners_);
  if (heat_[slot] > 0) {
    --heat_[slot];
    return -1;
  }
  slots_.erase(owners_[slot]);
  return slot;
}

}  // namespace gannet::internal
