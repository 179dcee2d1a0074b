#pragma once

#include "encoders/table_encoder.h"

// Which of a graph's columns are inputs, and how each is encoded.
namespace gannet::internal {

TableEncoder FitNodeTable(const Items& sample, const EncoderOptions& options);
TableEncoder FitEdgeTable(const Items& sample, const EncoderOptions& options);
// For the edges whose labels are to be predicted.
TableEncoder FitLinkTable(const Items& sample, const EncoderOptions& options);

}  // namespace gannet::internal
