#include "training/inputs/device_sparse_features.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/zeros.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <mutex>

#include "base/fail.h"
#include "gannet/tensor_batch.h"
#include "ops/adjacency_state.h"
#include "ops/transfer.h"

namespace gannet::internal {

DeviceSparseFeatures::DeviceSparseFeatures(at::Device device, int64_t most_entries, int64_t width)
    : most_entries_(most_entries), width_(width), device_(device) {
  const c10::InferenceMode outlives_inference(false);
  const Upload upload(device);
  device_ = upload.device();
  const at::TensorOptions on_device(device_);
  kept_ = {at::zeros({1}, on_device.dtype(at::kInt)), at::zeros({1}, on_device.dtype(at::kFloat))};
}

SparseMatrix DeviceSparseFeatures::Gather(std::span<const NodeId> nodes, const Reader& read) {
  const Upload upload(device_);
  Array<int64_t> missing;
  std::vector<Row> rows = Lookup(nodes, missing);
  SparseRows fresh = missing.empty() ? SparseRows() : read(missing);
  for (size_t i = 0; i < missing.size(); ++i) {
    rows[missing[i]].length = fresh.offsets[i + 1] - fresh.offsets[i];
  }
  Array<int64_t> offsets{0};
  for (const Row& row : rows) offsets.push_back(offsets.back() + row.length);
  RequireInRange("the number of a batch's nodes and sparse inputs",
                 std::ssize(nodes) + offsets.back(), 0, INT32_MAX);

  const Entries gathered = Kept(rows);
  if (!missing.empty()) {
    Array<NodeId> ids;
    std::vector<Row> gaps;
    for (const int64_t place : missing) {
      ids.push_back(nodes[place]);
      gaps.push_back({offsets[place], rows[place].length});
    }
    const Entries sent{SentTo(device_, ToTensor(std::move(fresh.indices)).to(at::kInt)),
                       SentTo(device_, ToTensor(std::move(fresh.bytes), at::kFloat))};
    const at::Tensor places = PlacesOf(gaps);
    gathered.columns.index_copy_(0, places, sent.columns);
    gathered.values.index_copy_(0, places, sent.values);
    Offer(ids, fresh.offsets, sent);
  }
  const Adjacency pattern =
      AdjacencyState::Unchecked({ToTensor(std::move(offsets)), gathered.columns, width_});
  upload.Finish();
  return {pattern, upload.HandOver(gathered.values)};
}

std::vector<DeviceSparseFeatures::Row> DeviceSparseFeatures::Lookup(std::span<const NodeId> nodes,
                                                                    Array<int64_t>& missing) {
  std::vector<Row> rows(nodes.size());
  const std::shared_lock lock(mutex_);
  for (int64_t place = 0; place < std::ssize(nodes); ++place) {
    if (const auto found = rows_.find(nodes[place]); found != rows_.end()) {
      rows[place] = found->second;
    } else {
      missing.push_back(place);
    }
  }
  return rows;
}

DeviceSparseFeatures::Entries DeviceSparseFeatures::Kept(std::span<const Row> rows) {
  const at::Tensor places = PlacesOf(rows);
  const std::shared_lock lock(mutex_);
  places.clamp_max_(kept_.values.numel() - 1);
  return {kept_.columns.index_select(0, places), kept_.values.index_select(0, places)};
}

void DeviceSparseFeatures::Offer(std::span<const NodeId> nodes, std::span<const int64_t> offsets,
                                 const Entries& entries) {
  const std::unique_lock lock(mutex_);
  const int64_t first = used_;
  std::vector<Row> taken;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const int64_t length = offsets[i + 1] - offsets[i];
    if (used_ + length > most_entries_ || !rows_.try_emplace(nodes[i], used_, length).second)
      continue;
    taken.push_back({offsets[i], length});
    used_ += length;
  }
  if (used_ == first) return;
  const at::Tensor places = PlacesOf(taken);
  const auto append = [&](const at::Tensor& from, const at::Tensor& to) {
    if (used_ > to.numel()) to.resize_({std::min(2 * used_, most_entries_)});
    to.slice(0, first, used_).copy_(from.index_select(0, places));
  };
  append(entries.columns, kept_.columns);
  append(entries.values, kept_.values);
}

at::Tensor DeviceSparseFeatures::PlacesOf(std::span<const Row> rows) const {
  Array<int64_t> shifts;
  Array<int64_t> lengths;
  int64_t count = 0;
  for (const Row& row : rows) {
    shifts.push_back(row.start - count);
    lengths.push_back(row.length);
    count += row.length;
  }
  at::Tensor places = at::arange(count, at::TensorOptions(device_).dtype(at::kLong));
  if (count == 0) return places;
  // Told the size of its result, this does not wait for the device.
  return places.add_(
      SentTo(device_, ToTensor(std::move(shifts)))
          .repeat_interleave(SentTo(device_, ToTensor(std::move(lengths))), 0, count));
}

}  // namespace gannet::internal
