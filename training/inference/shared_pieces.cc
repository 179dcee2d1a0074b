#include "training/inference/shared_pieces.h"

#include "training/distributed/gather.h"

namespace gannet::internal {
namespace {

// Every worker gives one piece, or an empty one. Returns whether any had rows.
bool ExchangePieces(const LayerPiece& mine, const Workers& workers, const TakePiece& take) {
  auto nodes = GatherArrays<NodeId>(workers, std::span(mine.nodes).first(mine.rows));
  auto outputs = GatherArrays<float>(workers, mine.output.values);
  auto inputs = GatherArrays<float>(workers, mine.inputs);
  bool any = false;
  for (size_t rank = 0; rank < nodes.size(); ++rank) {
    const int64_t rows = std::ssize(nodes[rank]);
    any |= rows > 0;
    if (rows == 0 || workers.rank() != 0) continue;
    take({.layer = mine.layer,
          .last = true,
          .rows = rows,
          .nodes = std::move(nodes[rank]),
          .output = {std::ssize(outputs[rank]) / rows, std::move(outputs[rank])},
          .inputs = std::move(inputs[rank])});
  }
  return any;
}

}  // namespace

void InferTogether(const Inference& inference, const InferenceOptions& options,
                   const TakePiece& take) {
  const Workers& workers = options.workers;
  if (workers.size() == 1) return inference(options, take);
  inference(options, [&](const LayerPiece& piece) {
    if (piece.last) {
      ExchangePieces(piece, workers, take);
    } else if (workers.rank() == 0) {
      take(piece);
    }
  });
  // The workers take the pieces in turn, so the last round may have none for this one.
  while (ExchangePieces({}, workers, take)) {
  }
}

}  // namespace gannet::internal
