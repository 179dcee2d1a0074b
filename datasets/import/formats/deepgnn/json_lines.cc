// DeepGNN's JSON Lines: a node on each line, with its edges.

#include <absl/strings/ascii.h>
#include <simdjson.h>

#include <cmath>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/deepgnn/record.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal::deepgnn {
namespace {

using simdjson::dom::element;

constexpr size_t kMaxDepth = 32;

template <class T>
T As(element value, std::string_view key, const char* what) {
  T result{};
  if (value.get(result) != simdjson::SUCCESS)
    Fail(ErrorCode::kInvalidArgument, Quoted(key), " should be ", what);
  return result;
}

double NumberOf(element value, std::string_view key) {
  return value.is_string() ? ToNumber(As<std::string_view>(value, key, ""))
                           : As<double>(value, key, "a number");
}

int64_t IntegerOf(element value, std::string_view key) {
  if (value.is_string()) return ToInteger(As<std::string_view>(value, key, ""));
  constexpr double kLargestExact = 0x1p53;
  if (value.type() == simdjson::dom::element_type::DOUBLE) {
    const double number = NumberOf(value, key);
    if (std::abs(number) < kLargestExact && number == std::trunc(number))
      return static_cast<int64_t>(number);
  }
  return As<int64_t>(value, key, "a 64-bit integer");
}

// An object's members by their names in lower case, without those that are null.
class Members {
 public:
  Members(element value, std::string_view key) {
    for (const auto [name, member] : As<simdjson::dom::object>(value, key, "an object")) {
      if (!member.is_null())
        all.emplace_back(absl::AsciiStrToLower(std::string(Trim(name))), member);
    }
  }

  std::optional<element> Find(std::string_view key) const {
    const auto found = std::ranges::find(all, key, &Member::first);
    return found != all.end() ? std::optional(found->second) : std::nullopt;
  }
  element Get(std::string_view key) const {
    if (const std::optional<element> value = Find(key)) return *value;
    Fail(ErrorCode::kInvalidArgument, "it has no ", Quoted(key));
  }
  int64_t Integer(std::string_view key, int64_t fallback) const {
    const std::optional<element> value = Find(key);
    return value ? IntegerOf(*value, key) : fallback;
  }
  // Times that are not given are those of what it belongs to.
  template <class Timed>
  void ReadTimes(Time created, Time removed, Timed& into) const {
    into.created = Integer("created_at", created);
    into.removed = RemovalTime(Integer("removed_at", removed));
  }

  using Member = std::pair<std::string, element>;
  std::vector<Member> all;
};

void AddNumbers(element list, std::string_view key, Record& record) {
  if (list.is_array()) {
    for (const element number : As<simdjson::dom::array>(list, key, ""))
      AddNumbers(number, key, record);
  } else if (list.is_int64()) {
    record.AddNumber(IntegerOf(list, key));
  } else if (list.is_uint64()) {
    record.AddNumber(As<uint64_t>(list, key, ""));
  } else if (list.is_string()) {
    record.AddNumber(As<std::string_view>(list, key, ""));
  } else {
    record.AddNumber(list.is_bool() ? As<bool>(list, key, "")
                                    : As<double>(list, key, "a list of numbers"));
  }
}

// Returns how many it added.
size_t AddIndices(element list, std::string_view key, Record& record) {
  if (!list.is_array()) {
    record.AddIndex(IntegerOf(list, key));
    return 1;
  }
  size_t count = 0;
  std::optional<size_t> rank;
  for (const element index : As<simdjson::dom::array>(list, key, "")) {
    const size_t added = AddIndices(index, key, record);
    Require(added == rank.value_or(added), "the coordinates of ", Quoted(key), " differ in length");
    rank = added;
    count += added;
  }
  return count;
}

// `dtype` is nothing for text. A value in a list of them is one version of a temporal feature.
void ReadValue(int64_t id, std::optional<DType> dtype, element value, std::string_view key,
               bool version, Record& record) {
  const std::optional<Members> parts =
      value.is_object() ? std::optional(Members(value, key)) : std::nullopt;
  const element values = parts ? parts->Get("values") : value;
  if (!dtype) {
    element text = values;
    if (values.is_array() && values.at(0).get(text) != simdjson::SUCCESS) return;
    record.AddText(id, As<std::string_view>(text, key, "text"));
  } else {
    record.Begin(id, *dtype);
    AddNumbers(values, key, record);
    if (const std::optional<element> indices = parts ? parts->Find("coordinates") : std::nullopt) {
      AddIndices(*indices, key, record);
      const size_t count = As<simdjson::dom::array>(*indices, "coordinates", "a list").size();
      Require(count == As<simdjson::dom::array>(values, "values", "a list").size(), Quoted(key),
              " needs as many coordinates as values");
    }
  }
  if (parts && version)
    parts->ReadTimes(record.attributes.created, record.attributes.removed, record.LastValue());
}

void ReadFeatures(const Members& members, Record& record) {
  for (const auto& [key, features] : members.all) {
    constexpr std::string_view kEnding = "_feature";
    constexpr std::string_view kSparse = "sparse_";
    if (key.find("feature") == std::string::npos) continue;
    std::string_view name = key;
    if (name.ends_with(kEnding)) name.remove_suffix(kEnding.size());
    if (name.starts_with(kSparse)) name.remove_prefix(kSparse.size());
    const std::optional<DType> dtype = DTypeNamed(name);
    Require(dtype || name == "binary", Quoted(key),
            " is not a kind of feature such as float_feature");
    for (const auto& [id, value] : Members(features, key).all) {
      if (!value.at(0).is_object()) {
        ReadValue(ToInteger(id), dtype, value, key, /*version=*/false, record);
        continue;
      }
      for (const element version : As<simdjson::dom::array>(value, key, "")) {
        ReadValue(ToInteger(id), dtype, version, key, /*version=*/true, record);
      }
    }
  }
}

void ReadAttributes(const Members& members, const char* type, const char* weight,
                    const NewEdge& owner, Record& record) {
  record.attributes.type = ToType(members.Integer(type, 0));
  if (const std::optional<element> value = members.Find(weight)) {
    record.attributes.weight = static_cast<float>(NumberOf(*value, weight));
  }
  members.ReadTimes(owner.created, owner.removed, record.attributes);
  ReadFeatures(members, record);
}

void ReadNode(element line, Record& record, RowBuffer& buffer) {
  const Members node(line, "the line");
  const int64_t id = IntegerOf(node.Get("node_id"), "node_id");
  record.source = id;
  ReadAttributes(node, "node_type", "node_weight", {}, record);
  record.AddNodeTo(buffer);
  const NewEdge lifetime = record.attributes;
  const std::optional<element> edges = node.Find("edge");
  // An older form repeats the edges under this key, where DeepGNN does not read them.
  Require(edges || !node.Find("neighbor") || Members(node.Get("neighbor"), "neighbor").all.empty(),
          R"(it has "neighbor" but no "edge", where the edges belong)");
  if (!edges) return;
  for (const element entry : As<simdjson::dom::array>(*edges, "edge", "a list")) {
    const Members edge(entry, "edge");
    record.Clear();
    record.source = edge.Integer("src_id", id);
    record.target = IntegerOf(edge.Get("dst_id"), "dst_id");
    ReadAttributes(edge, "edge_type", "weight", lifetime, record);
    record.AddEdgeTo(buffer);
  }
}

const char* Diagnosis(std::string_view line, simdjson::error_code error) {
  if (line.starts_with('['))
    return "it starts a list, and each line must be one node; convert the file with jq -c '.[]'";
  if (line.find("NaN") != line.npos || line.find("Infinity") != line.npos)
    return "it is not JSON, which has no NaN or Infinity";
  if (error == simdjson::NUMBER_ERROR) return "a number is malformed or too large";
  return "it is not one whole JSON object; look for a stray comma or quote, or for an object that "
         "goes on in the next line";
}

}  // namespace

void ParseJsonLines(std::string& block, RowBuffer& buffer) {
  simdjson::dom::parser parser;
  if (parser.allocate(0, kMaxDepth) != simdjson::SUCCESS) throw std::bad_alloc();
  const size_t size = block.size();
  block.resize(size + simdjson::SIMDJSON_PADDING);
  ForEachLine(
      std::string_view(block).substr(0, size), buffer, [&](std::string_view line, Record& record) {
        line = Trim(line);
        element root;
        const simdjson::error_code error =
            parser.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get(root);
        if (error == simdjson::DEPTH_ERROR) {
          Fail(ErrorCode::kResourceExhausted, "it is nested deeper than the limit of ", kMaxDepth);
        }
        if (error != simdjson::SUCCESS || !root.is_object())
          Fail(ErrorCode::kInvalidArgument, Diagnosis(line, error));
        ReadNode(root, record, buffer);
      });
}

}  // namespace gannet::internal::deepgnn
