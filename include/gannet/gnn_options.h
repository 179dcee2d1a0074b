#pragma once

#include <cstdint>

// The settings of the built-in model in gannet/gnn.h. This header needs no LibTorch.
namespace gannet {

enum class LayerKind : uint8_t { kGat, kGatV2, kGcn, kSage };

struct DropoutRates {
  double input = 0;
  double attention = 0;  // GatConv and GatV2Conv.
  double value = 0;      // GatConv: on the projected features, after the scores are taken.
};

struct GnnOptions {
  LayerKind kind = LayerKind::kGat;
  int64_t in_features = 0;
  int64_t classes = 0;
  int64_t layers = 2;
  int64_t hidden = 8;  // Of each head, with attention.
  int64_t heads = 8;   // Unused without attention, like `output_heads`.
  int64_t output_heads = 1;
  int64_t edge_features = 0;  // Their width. They need attention.
  bool layer_norm = false;    // Before each activation.
  bool residual = false;
  DropoutRates dropout;
  // Whether blocks will be sampled, so that layers should aggregate first where their widths allow.
  // It changes only the rounding.
  bool sampled = false;

  bool HasAttention() const { return kind == LayerKind::kGat || kind == LayerKind::kGatV2; }
  int64_t OutputWidth(int64_t layer) const {
    return layer + 1 == layers ? classes : hidden * (HasAttention() ? heads : 1);
  }
};

// Whether the model's batches must have the nodes' degrees: see GATQueryOptions::degrees.
inline bool NeedsDegrees(const GnnOptions& options) { return options.kind == LayerKind::kGcn; }

}  // namespace gannet
