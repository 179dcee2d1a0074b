#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/fail.h"
#include "base/quoted.h"
#include "gannet/graph_builder.h"

namespace gannet::internal {

// The values of one field in a batch of rows, which can be read as any type that they fit. A column
// knows nothing of roles. Most formats need only TextColumn and NumberColumn.
//
// It is for one thread, and what it returns is valid until the next call. A value that does not fit
// throws kInvalidArgument, unless the function says otherwise.
class TableColumn {
 public:
  struct List {
    TableColumn& items;  // Its rows from 0 are the items.
    size_t size;
  };

  virtual ~TableColumn() = default;

  // Any value, as text. Empty if nothing is written.
  virtual std::string_view AsText(size_t row) = 0;
  // An id. Returns false if it is not a signed 64-bit integer, and so has to be read as a name.
  // It is called for each end of each edge, where returning an optional is measurably slower.
  virtual bool AsInteger(size_t row, int64_t& id) = 0;
  virtual std::string_view AsName(size_t row) = 0;
  // NaN for a missing value.
  virtual float AsNumber(size_t row) = 0;
  // Nothing for a missing value.
  virtual std::optional<bool> AsBoolean(size_t row) = 0;
  // Nothing if it is no time.
  virtual std::optional<Time> AsTime(size_t row) = 0;
  // For a field of the kind kList.
  virtual List AsList(size_t row) = 0;
  // For a field of the kind kSet: the categories, of which a missing value has none.
  virtual std::span<const std::string_view> AsSet(size_t /*row*/) { return {}; }
  // The row's numbers in their own dtype, dense or sparse. Nothing if they are written as text.
  virtual std::optional<FeatureValue> AsArray(size_t /*row*/) { return std::nullopt; }
};

// Throws kInvalidArgument, with a message that starts with the cell.
template <class... Parts>
[[noreturn]] void RefuseCell(std::string_view cell, const Parts&... parts) {
  Fail(ErrorCode::kInvalidArgument, cell.empty() ? "the empty cell" : Quoted(cell), " ", parts...);
}

}  // namespace gannet::internal
