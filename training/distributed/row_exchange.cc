#include "training/distributed/row_exchange.h"

#include <ATen/ATen.h>

#include "base/fail.h"

namespace gannet::internal {
namespace {

// Every worker's tensor of this type, flat and one after the other.
at::Tensor Joined(const at::Tensor& mine, at::ScalarType type, const Workers& workers) {
  std::string bytes;
  if (mine.defined()) {
    const at::Tensor plain = mine.to(at::kCPU, type).contiguous();
    bytes.assign(static_cast<const char*>(plain.const_data_ptr()), plain.nbytes());
  }
  const std::string all = Join(workers.Gather(bytes), "");
  const at::Tensor joined =
      at::empty({static_cast<int64_t>(all.size() / at::elementSize(type))}, type);
  all.copy(static_cast<char*>(joined.data_ptr()), all.size());
  return joined;
}

}  // namespace

void AverageUsedRows(const at::Tensor& table, int64_t count, const Workers& workers) {
  at::Tensor rows;
  at::Tensor values;
  if (table.grad().defined()) {
    Require(table.grad().is_sparse(), "DataParallel: use Embeddings only through their forward");
    const at::Tensor gradient = table.grad().coalesce();
    rows = gradient.indices();
    values = gradient.values();
  }
  rows = Joined(rows, at::kLong, workers);
  values = Joined(values, table.scalar_type(), workers).div_(count);
  if (rows.numel() == 0) return;
  table.mutable_grad() =
      at::sparse_coo_tensor(rows.unsqueeze(0), values.view({-1, table.size(1)}), table.sizes())
          .to(table.device());
}

}  // namespace gannet::internal
