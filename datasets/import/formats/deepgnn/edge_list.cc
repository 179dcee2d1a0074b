// DeepGNN's edge list: "id,-1,type,weight,FEATURES" and "source,type,target,weight,FEATURES".

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/deepgnn/record.h"
#include "datasets/import/table/cell_parsing.h"
#include "graph_engine/dtype.h"

namespace gannet::internal::deepgnn {
namespace {

class Fields {
 public:
  explicit Fields(std::string_view line) : at_(line.data()), end_(line.data() + line.size()) {}

  bool done() const { return done_; }
  size_t column() const { return column_; }
  size_t bytes_left() const { return end_ - at_; }

  std::string_view Peek() const {
    const char* stop = at_;
    while (stop != end_ && *stop != ',') ++stop;
    return {at_, stop};
  }
  std::string_view Next() {
    Require(!done_, "the row ends too early");
    const std::string_view field = Peek();
    Pass(field.data() + field.size());
    return field;
  }
  float NextFloat() {
    float value = 0;
    const auto [stop, error] = fast_float::from_chars(at_, end_, value);
    if (error != std::errc() || (stop != end_ && *stop != ','))
      return static_cast<float>(ToNumber(Next()));
    Pass(stop);
    return value;
  }

 private:
  void Pass(const char* stop) {
    done_ = stop == end_;
    at_ = done_ ? stop : stop + 1;
    ++column_;
  }

  const char* at_;
  const char* end_;
  size_t column_ = 0;
  bool done_ = false;
};

// What a file leaves out of its node rows, or its edge rows.
struct Defaults {
  std::optional<int64_t> type;
  std::optional<float> weight;
  std::vector<std::string> features;  // A dtype and a length in turn; either may be empty.
  std::optional<Time> created;
  std::optional<Time> removed;
};

std::array<Defaults, 2> ReadDefaults(const DeepGnnOptions& options) {
  std::array<Defaults, 2> both;
  for (const auto& [key, value] : options.defaults) {
    Defaults& own = both[key.starts_with("edge_") ? 1 : 0];
    if (key == "node_type" || key == "edge_type") {
      own.type = ToInteger(value);
    } else if (key == "node_weight" || key == "edge_weight") {
      own.weight = static_cast<float>(ToNumber(value));
    } else if (key == "node_features" || key == "edge_features") {
      for (Fields fields(value); !fields.done();) own.features.emplace_back(fields.Next());
      own.features.resize((own.features.size() + 1) / 2 * 2);
    } else if (key == "created_at") {
      both[0].created = both[1].created = ToInteger(value);
    } else {
      Require(key == "removed_at", "--default has no key ", Quoted(key),
              "; it has node_type, node_weight, node_features, "
              "edge_type, edge_weight, edge_features, created_at and removed_at");
      both[0].removed = both[1].removed = ToInteger(value);
    }
  }
  return both;
}

// A backslash before a comma makes it part of the text.
std::string ReadString(Fields& fields) {
  std::string text(fields.Next());
  while (!fields.done() && (text.size() - (text.find_last_not_of('\\') + 1)) % 2 == 1) {
    text.back() = ',';
    text += fields.Next();
  }
  return text;
}

void ReadFeature(int64_t id, std::string_view name, std::string_view length, Fields& fields,
                 Record& record) {
  const size_t slash = length.find('/');
  const int64_t count = ToInteger(length.substr(0, slash));
  const int64_t rank =
      slash == length.npos ? 0 : std::max<int64_t>(1, ToInteger(length.substr(slash + 1)));
  const auto room = static_cast<int64_t>(fields.bytes_left()) + 1;
  Require(count >= 0 && count <= room && rank <= room, "the length ", Quoted(length),
          " does not fit the rest of the row");
  if (count == 0) return;
  if (name == "binary") {
    Require(count == 1 && rank == 0, "a binary feature has the length 1");
    return record.AddText(id, ReadString(fields));
  }
  const std::optional<DType> dtype = DTypeNamed(name);
  if (!dtype) {
    Fail(ErrorCode::kInvalidArgument, Quoted(name),
         " is not a dtype; if the file leaves out columns, give them with --default");
  }
  record.Begin(id, *dtype);
  for (int64_t i = 0; i < count * rank; ++i) record.AddIndex(ToInteger(fields.Next()));
  if (dtype != DType::kFloat32) {
    for (int64_t i = 0; i < count; ++i) record.AddNumber(fields.Next());
    return;
  }
  std::byte* const numbers = record.Extend(count * sizeof(float));
  for (int64_t i = 0; i < count; ++i) {
    const float number = fields.NextFloat();
    std::memcpy(numbers + i * sizeof(float), &number, sizeof(float));
  }
}

// A row is temporal if numbers follow the weight, where otherwise a dtype would.
void ReadTimes(const Defaults& defaults, Fields& fields, NewEdge& attributes) {
  const auto is_number = [&] {
    const std::string_view next = fields.done() ? "" : Trim(fields.Peek());
    return !next.empty() && next[0] <= '9';
  };
  const bool told = defaults.created || defaults.removed;
  if (!told && ((!defaults.features.empty() && !defaults.features[0].empty()) || !is_number()))
    return;
  attributes.created = defaults.created ? *defaults.created : ToInteger(fields.Next());
  attributes.removed = RemovalTime(defaults.removed ? *defaults.removed : ToInteger(fields.Next()));
}

void ReadRow(const std::array<Defaults, 2>& both, Fields& fields, Record& record) {
  const int64_t source = ToInteger(fields.Next());
  const int64_t second = ToInteger(fields.Next());
  const bool node = second == -1;
  const Defaults& defaults = both[node ? 0 : 1];
  if (!node) record.target = defaults.type ? second : ToInteger(fields.Next());
  record.source = source;
  if (defaults.type) {
    record.attributes.type = ToType(*defaults.type);
  } else {
    record.attributes.type = ToType(node ? ToInteger(fields.Next()) : second);
  }
  record.attributes.weight = defaults.weight ? *defaults.weight : fields.NextFloat();
  CheckWeight(record.attributes.weight);
  ReadTimes(defaults, fields, record.attributes);
  for (int64_t id = 0;; ++id) {
    const auto given = [&](int64_t at) {
      return at < std::ssize(defaults.features) ? defaults.features[at] : std::string_view();
    };
    std::string_view name = given(2 * id);
    if (name.empty() && !fields.done()) name = Trim(fields.Next());
    if (name.empty()) break;
    ReadFeature(id, name, given(2 * id + 1).empty() ? fields.Next() : given(2 * id + 1), fields,
                record);
  }
  while (!fields.done()) Require(Trim(fields.Next()).empty(), "a value follows an empty dtype");
}

}  // namespace

Parser EdgeListParser(const DeepGnnOptions& options) {
  return [defaults = ReadDefaults(options)](std::string& block, RowBuffer& buffer) {
    ForEachLine(block, buffer, [&](std::string_view line, Record& record) {
      Fields fields(line);
      try {
        ReadRow(defaults, fields, record);
      } catch (const Error& error) {
        throw FieldError{fields.column(), error};
      }
      if (record.target) {
        record.AddEdgeTo(buffer);
      } else {
        record.AddNodeTo(buffer);
      }
    });
  };
}

}  // namespace gannet::internal::deepgnn
