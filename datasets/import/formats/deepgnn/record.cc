#include "datasets/import/formats/deepgnn/record.h"

#include <charconv>
#include <cmath>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/io/text_reader.h"
#include "datasets/import/table/cell_parsing.h"
#include "graph_engine/dtype.h"

namespace gannet::internal::deepgnn {
namespace {

template <class T>
std::optional<T> Whole(std::string_view text) {
  T value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && stop == text.data() + text.size() ? std::optional(value)
                                                                   : std::nullopt;
}

}  // namespace

std::optional<DType> DTypeNamed(std::string_view name) {
  if (name == "float" || name == "float32") return DType::kFloat32;
  if (name == "double") return DType::kFloat64;
  if (name == "bool") return DType::kUInt8;
  if (name == "int") return DType::kInt64;
  if (name == "uint") return DType::kUInt64;
  const auto* const found = std::ranges::find(kDTypeNames.names, name);
  if (found == kDTypeNames.names.end()) return std::nullopt;
  return static_cast<DType>(found - kDTypeNames.names.begin());
}

int64_t ToInteger(std::string_view text) {
  if (const std::optional<int64_t> value = Whole<int64_t>(text)) return *value;
  if (const std::optional<int64_t> value = ParseInteger(Trim(text))) return *value;
  Fail(ErrorCode::kInvalidArgument, Quoted(text), " is not a 64-bit integer");
}

double ToNumber(std::string_view text) {
  if (const std::optional<double> value = ParseNumber(text, Decimal::kPoint)) return *value;
  if (const std::optional<double> value = ParseNumber(Trim(text), Decimal::kPoint)) return *value;
  if (const std::optional<bool> flag = ParseBoolean(Trim(text))) return *flag ? 1 : 0;
  Fail(ErrorCode::kInvalidArgument, Quoted(text), " is not a number");
}

TypeId ToType(int64_t type) {
  RequireInRange("the type", type, 0, kMaxTypeId);
  return static_cast<TypeId>(type);
}

void Record::Clear() {
  source = target = std::nullopt;
  attributes = {};
  values_.clear();
}

FeatureValue& Record::Begin(int64_t id, DType dtype) {
  RequireInRange("a feature's id", id, 0, kMaxFeatures / 2 - 1);
  values_.push_back({FeatureNumber(static_cast<int>(id), false), dtype});
  if (storage_.size() < values_.size()) storage_.emplace_back();
  Last().bytes.clear();
  Last().indices.clear();
  return values_.back();
}

void Record::AddText(int64_t id, std::string_view text) {
  Begin(id, DType::kUInt8).feature = FeatureNumber(static_cast<int>(id), true);
  text.copy(reinterpret_cast<char*>(Extend(text.size())), text.size());
}

std::byte* Record::Extend(size_t bytes) {
  std::vector<std::byte>& all = Last().bytes;
  all.resize(all.size() + bytes);
  return all.data() + all.size() - bytes;
}

void Record::Add(DType dtype, const void* number) {
  const DType stored = values_.back().dtype;
  if (dtype == DType::kFloat64 && stored < DType::kFloat16) {
    const double value = *static_cast<const double*>(number);
    Require(value == std::trunc(value), value, " is not a whole number, as its dtype needs");
  }
  ConverterFor(dtype, stored)(static_cast<const std::byte*>(number), Extend(SizeOf(stored)), 1);
}

void Record::AddNumber(std::string_view text) {
  // A double would round a large integer.
  if (const std::optional<int64_t> value = Whole<int64_t>(Trim(text))) return AddNumber(*value);
  if (const std::optional<uint64_t> value = Whole<uint64_t>(Trim(text))) return AddNumber(*value);
  AddNumber(ToNumber(text));
}

std::span<const FeatureValue> Record::Values() {
  for (size_t i = 0; i < values_.size(); ++i) {
    values_[i].bytes = storage_[i].bytes;
    values_[i].indices = storage_[i].indices;
  }
  return values_;
}

void Record::AddNodeTo(RowBuffer& buffer) {
  buffer.Add(NewNode{buffer.Key(source.value_or(0)), attributes.type, attributes.weight, Values()});
}

void Record::AddEdgeTo(RowBuffer& buffer) {
  attributes.source = buffer.Key(source.value_or(0));
  attributes.target = buffer.Key(target.value_or(0));
  attributes.features = Values();
  buffer.Add(attributes);
}

std::string Record::Subject() const {
  if (!source) return "";
  return target ? Text("the edge from ", *source, " to ", *target, ": ")
                : Text("node ", *source, ": ");
}

bool IsSkipped(std::string_view line) {
  if (!line.empty() && line[0] >= '0' && line[0] <= '9') return false;
  line = Trim(line);
  return line.find_first_not_of(", \t") == line.npos || line[0] == '#' || line[0] == '%' ||
         line.starts_with("//") || line.starts_with("```");
}

void ForEachLine(std::string_view block, RowBuffer& buffer,
                 const std::function<void(std::string_view, Record&)>& parse) {
  Record record;
  for (buffer.line = 0; !block.empty(); ++buffer.line) {
    const std::string_view line = block.substr(0, block.find('\n'));
    block.remove_prefix(line.size() + 1);
    if (IsSkipped(line)) continue;
    record.Clear();
    try {
      parse(line, record);
    } catch (const FieldError& at) {
      throw LineFault{buffer.line,
                      Text(", column ", at.column, ": ", record.Subject(), at.error.what()),
                      at.error.code()};
    } catch (const Error& error) {
      throw LineFault{buffer.line, Text(": ", record.Subject(), error.what()), error.code()};
    }
  }
}

}  // namespace gannet::internal::deepgnn
