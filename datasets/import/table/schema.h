#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/fail.h"
#include "datasets/import/options.h"
#include "datasets/import/table/date_parsing.h"

namespace gannet::internal {

inline constexpr size_t kMaxColumns = size_t{1} << 20;

// A kList has numbers, equally many in each row. A kSet has any number of categories.
enum class ValueKind : uint8_t { kMissing, kInteger, kNumber, kBoolean, kList, kDate, kSet, kText };

// What a column holds. A format either declares it, or infers it from a sample of the rows.
struct ColumnType {
  // `width` is the number of items in each value of a kList.
  static ColumnType Declared(ValueKind kind, size_t width = 1);

  bool numeric() const { return kind >= ValueKind::kInteger && kind <= ValueKind::kList; }

  ValueKind kind = ValueKind::kMissing;
  size_t width = 1;
  Decimal mark = Decimal::kDetect;        // The decimal mark that most of its numbers show.
  DateOrder order = DateOrder::kUnknown;  // Likewise of its dates.

  // Evidence for guessing the column's role. Each is true only if it is known to hold in every
  // sampled row.
  bool empty = false;         // Not even a missing value is written out.
  bool all_integers = false;  // But for missing values.
  bool all_digits = false;    // As 007 is, but not 7.0.
  bool all_commas = false;
  bool distinct = false;
  bool binary = false;      // True, false, 1, 0 or missing.
  bool unix_times = false;  // Numbers large enough to be seconds since 1970.
  bool directions = false;  // "Directed" or "Undirected".
  bool dictionary = false;  // The first value is like {'weight': 2}.
};

// The description of one column.
struct Field {
  std::string name;  // Empty without a header.
  ColumnType type;
  std::optional<Role> role;           // If the file declares it. See Schema::declares_roles.
  std::vector<std::string> classes;   // The names of the classes that its numbers stand for.
  Decimal decimal = Decimal::kPoint;  // With which its text is read, once the source is prepared.
  std::optional<ColumnKind> kind;     // If the file declares it, as a dictionary does categories.
};

// What an edge table joins: the types of its sources and of its targets. Each type has ids of its
// own.
struct Relation {
  std::string source;
  std::string
      name;  // May be empty, where the table has a column of types or the name is not given.
  std::string target;

  bool operator==(const Relation&) const = default;
};

struct Schema {
  // Such as: column 3 ("weight").
  std::string Describe(size_t column) const;

  // Throws kInvalidArgument for a column that cannot be used as it is.
  template <class... Parts>
  [[noreturn]] void Refuse(size_t column, const Parts&... parts) const {
    Fail(ErrorCode::kInvalidArgument, name, line ? Text(", line ", *line) : "", ", ",
         Describe(column), ": ", parts...);
  }

  std::string name;  // Of the table, for messages.
  std::vector<Field> fields;
  bool has_header = true;
  bool written_as_text = false;
  // The format has given every field its role, and the flags for columns do not apply.
  bool declares_roles = false;
  // What a file says of its edges. A relation in the request outranks this one.
  std::optional<Relation> relation;
  bool undirected = false;  // Each row stands for its reverse too.
  // It does not list every node, and the features of the others are zeros rather than missing.
  bool omits_zero_rows = false;
  std::optional<int64_t> line;  // Of the header or the first row, in a text file.
};

// Such as: column 3 ("weight"). `position` counts from 0.
std::string DescribeColumn(const Field& field, size_t position);

}  // namespace gannet::internal
