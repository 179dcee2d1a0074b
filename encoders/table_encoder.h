#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "encoders/column_encoder.h"
#include "gannet/encoders.h"

namespace gannet::internal {

// The encoders of all node columns, or of all edge columns, side by side: first the narrow ones and
// then the wide. A row has zeros for the columns of other types, so each type gets its own weights.
class TableEncoder {
 public:
  // Fits an encoder and adds it, unless the column tells nothing. Returns whether it was added.
  bool Add(const ColumnPlan& plan, const Items& sample, NumberDetail detail);

  // `name` starts the names of its tensors.
  Json Save(const std::string& name, FittedEncoders& fitted) const;
  static TableEncoder Load(const Json& description, const std::string& name,
                           const FittedEncoders& fitted);

  int64_t width() const;
  int64_t narrow_width() const;
  std::vector<ColumnPlan> plans() const;
  std::vector<std::string> Describe() const;
  std::vector<std::string> InputNames() const;

  // Also for no rows, it throws if the items' graph lacks a column. Structural features follow
  // from the edges, so they can be left at 0.
  void Encode(const Items& items, RowWriter& writer, bool structural = true) const;

 private:
  struct Part {
    ColumnPlan plan;
    EncoderPointer encoder;
  };

  std::vector<Part> parts_;
};

}  // namespace gannet::internal
