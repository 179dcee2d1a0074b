#pragma once

#include <cstdint>

// The settings of the built-in models in gannet/gnn.h and gannet/residual_gnn.h. This header needs
// no LibTorch.
namespace gannet {

enum class LayerKind : uint8_t { kGat, kGatV2, kGcn, kSage };

constexpr bool HasAttention(LayerKind kind) {
  return kind == LayerKind::kGat || kind == LayerKind::kGatV2;
}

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

  bool HasAttention() const { return gannet::HasAttention(kind); }
  int64_t OutputWidth(int64_t layer) const {
    return layer + 1 == layers ? classes : hidden * (HasAttention() ? heads : 1);
  }
};

// Whether the model's batches must have the nodes' degrees: see GATQueryOptions::degrees.
inline bool NeedsDegrees(const GnnOptions& options) { return options.kind == LayerKind::kGcn; }

struct ResidualGnnOptions {
  LayerKind kind = LayerKind::kGat;  // Of the layers that gather.
  int64_t in_features = 0;
  int64_t narrow_features = 0;  // The first so many inputs are never dropped.
  int64_t outputs = 0;
  int64_t layers = 3;
  int64_t hidden = 16;  // Of each head, with attention.
  int64_t heads = 4;    // Unused without attention.
  int64_t edge_features = 0;
  double typical_degree = 10;  // At which what a node gathers is not scaled.
  bool layer_norm = true;
  bool residual = true;
  double dropout = 0;  // Within each small network.
  double input_dropout = 0;
  bool sampled = false;  // As in GnnOptions.

  bool HasAttention() const { return gannet::HasAttention(kind); }
  int64_t Width() const { return hidden * (HasAttention() ? heads : 1); }
};

}  // namespace gannet
