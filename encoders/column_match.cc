#include "encoders/column_match.h"

#include <deque>
#include <map>
#include <string>

#include "base/fail.h"
#include "base/quoted.h"

namespace gannet::internal {

std::vector<int64_t> MatchColumns(const char* what, const FeatureInfo& given,
                                  const FeatureInfo& wanted) {
  if (given.columns.empty() || wanted.columns.empty() || given.columns == wanted.columns) return {};
  struct Place {
    int64_t first;
    int64_t width;
  };
  std::map<std::string, std::deque<Place>> places;  // Columns of one name match in their order.
  int64_t next = 0;
  for (const ColumnInfo& column : given.columns) {
    places[column.name].push_back({next, column.width});
    next += column.width;
  }

  std::vector<int64_t> sources;
  for (const ColumnInfo& column : wanted.columns) {
    std::deque<Place>& candidates = places[column.name];
    if (candidates.empty()) {
      Fail(ErrorCode::kFailedPrecondition, "the model needs the column ", Quoted(column.name),
           ", which is not among this graph's ", what, "; import it with that column");
    }
    const Place place = candidates.front();
    candidates.pop_front();
    if (place.width != column.width) {
      Fail(ErrorCode::kFailedPrecondition, "the model was trained on ", column.width,
           " numbers in the column ", Quoted(column.name), ", and this graph has ", place.width);
    }
    for (int64_t i = 0; i < place.width; ++i) sources.push_back(place.first + i);
  }
  return sources;
}

}  // namespace gannet::internal
