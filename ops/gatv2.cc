#include "ops/gatv2.h"

#include "ops/adjacency_state.h"
#include "ops/cpu/kernels.h"

namespace gannet::internal {
namespace {

GatV2Params ParamsOfCall(const FusedGatV2& call, const at::Tensor& output,
                         const at::Tensor& statistics) {
  return {.common = {.graph = CsrOf(Rows(call.adjacency)),
                     .heads = call.attention.size(0),
                     .width = call.attention.size(1),
                     .negative_slope = static_cast<float>(call.negative_slope),
                     .mask = call.mask.params(),
                     .values = Data(call.column_values),
                     .output = Data(output),
                     .statistics = Data(statistics)},
          .rows = call.adjacency.num_rows(),
          .row_values = Data(call.row_values),
          .attention = Data(call.attention)};
}

}  // namespace

std::tuple<at::Tensor, at::Tensor> FusedGatV2::Forward() const {
  const at::Tensor output = NewHostTensor(row_values.sizes());
  const at::Tensor statistics = NewHostTensor({row_values.size(0), 2, attention.size(0)});
  const GatV2Params params = ParamsOfCall(*this, output, statistics);
  ForRows(params.rows, params.common.graph.offsets, attention.numel(), GatV2Forward, params);
  return {output, statistics};
}

std::tuple<at::Tensor, at::Tensor, at::Tensor> FusedGatV2::Backward(const at::Tensor& output,
                                                                    const at::Tensor& statistics,
                                                                    const at::Tensor& grad) const {
  GatV2Params params = ParamsOfCall(*this, output, statistics);
  AttentionParams& common = params.common;
  const at::Tensor records = NewHostTensor({adjacency.num_edges(), 2, common.heads});
  const at::Tensor rows_grad = NewHostTensor(row_values.sizes());
  const at::Tensor columns_grad = NewHostTensor(column_values.sizes());
  const at::Tensor partials = NewHostTensor({Chunks(params.rows), common.heads, common.width});
  common.transpose = CsrOf(Transpose(adjacency));
  common.output_grad = Data(grad);
  common.values_grad = Data(columns_grad);
  params.edge_records = Data(records);
  params.row_values_grad = Data(rows_grad);
  params.attention_grads = Data(partials);
  const int64_t flat = common.heads * common.width;
  ForRows(partials.size(0), ChunkOffsets(common.graph, params.rows, kRowsInAChunk).data(), flat,
          GatV2BackwardChunks, params);
  ForRows(columns_grad.size(0), common.transpose.offsets, flat, GatV2BackwardColumns, params);
  return {rows_grad, columns_grad, SumChunks(partials)};
}

}  // namespace gannet::internal
