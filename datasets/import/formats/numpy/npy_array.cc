#include "datasets/import/formats/numpy/npy_array.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <utility>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/table/cell_parsing.h"
#include "datasets/import/table/number_column.h"
#include "datasets/import/table/schema.h"
#include "graph_engine/dtype.h"

namespace gannet::internal {
namespace {

constexpr size_t kMostAxes = 32;

// The header is a Python dict. This gives the text after a key's colon.
std::string_view HeaderValue(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  Require(colon != std::string_view::npos, "its header has no ", key);
  return Trim(header.substr(colon + 1));
}

std::vector<int64_t> ReadShape(std::string_view text) {
  Require(text.starts_with('(') && text.find(')') != std::string_view::npos,
          "its shape is not a tuple");
  text = Trim(text.substr(1, text.find(')') - 1));
  std::vector<int64_t> shape;
  while (!text.empty()) {
    const size_t end = std::min(text.find(','), text.size());
    std::string_view item = Trim(text.substr(0, end));
    if (item.ends_with('L')) item.remove_suffix(1);  // Python 2.
    shape.push_back(ParseInteger(item).value_or(-1));
    Require(shape.back() >= 0 && shape.size() <= kMostAxes,
            "its shape is not a short list of sizes");
    text = Trim(text.substr(std::min(end + 1, text.size())));
  }
  return shape;
}

void AppendCodePoint(uint32_t code, std::string& text) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  int32_t size = 0;
  bool invalid = false;
  U8_APPEND(bytes, size, U8_MAX_LENGTH, code, invalid);
  Require(!invalid, "a string is not Unicode");
  text.append(bytes.data(), size);
}

}  // namespace

NpyArray::NpyArray(std::string name, Bytes bytes)
    : name_(std::move(name)), bytes_(std::move(bytes)) {
  try {
    std::string_view rest = bytes_.view;
    Require(rest.starts_with(kNpyMagic) && rest.size() >= 12, "it is not a .npy file");
    Require(rest[6] >= 1 && rest[6] <= 3, "its format version ", +rest[6], " is unknown");
    const size_t length_bytes = rest[6] == 1 ? 2 : 4;
    uint32_t length = 0;
    std::memcpy(&length, &rest[8], length_bytes);
    rest.remove_prefix(8 + length_bytes);
    Require(length <= rest.size(), "it ends within its header");
    const std::string_view header = rest.substr(0, length);
    rest.remove_prefix(length);
    data_ = reinterpret_cast<const std::byte*>(rest.data());

    ReadType(HeaderValue(header, "descr"));
    std::vector<int64_t> shape = ReadShape(HeaderValue(header, "shape"));
    for (size_t i = shape.size(); i-- > 0 && shape.size() > 2;) {
      if (shape[i] == 1) shape.erase(shape.begin() + static_cast<ptrdiff_t>(i));
    }
    Require(shape.size() <= 2, "it has ", shape.size(), " axes; reshape it to one or two");
    if (!shape.empty()) rows_ = shape[0];
    if (shape.size() == 2) columns_ = shape[1];
    int64_t needed = 0;
    // An empty array's other axis is bounded too, since readers loop over it.
    const bool sane = !__builtin_mul_overflow(rows_, columns_, &needed) &&
                      !__builtin_mul_overflow(needed, item_bytes_, &needed) &&
                      (needed > 0 || std::cmp_less_equal(std::max(rows_, columns_), kMaxColumns));
    Require(sane && needed == std::ssize(rest), "its shape ", Shape(), " does not fit its ",
            rest.size(), " bytes of data, so it is truncated or damaged");
    const bool fortran = HeaderValue(header, "fortran_order").starts_with("True");
    row_step_ = fortran ? 1 : columns_;
    column_step_ = fortran ? rows_ : 1;
  } catch (const Error& error) {
    Fail(ErrorCode::kDataLoss, "cannot read ", name_, ": ", error.what());
  }
}

NpyArray NpyArray::Vector(std::string name, Bytes numbers, DType dtype) {
  NpyArray array;
  array.name_ = std::move(name);
  array.bytes_ = std::move(numbers);
  array.data_ = reinterpret_cast<const std::byte*>(array.bytes_.view.data());
  array.dtype_ = dtype;
  array.item_bytes_ = SizeOf(dtype);
  array.rows_ = std::ssize(array.bytes_.view) / array.item_bytes_;
  return array;
}

void NpyArray::ReadType(std::string_view description) {
  static const std::map<std::string_view, DType> kTypes{
      {"b1", DType::kUInt8},   {"i1", DType::kInt8},    {"i2", DType::kInt16},
      {"i4", DType::kInt32},   {"i8", DType::kInt64},   {"u1", DType::kUInt8},
      {"u2", DType::kUInt16},  {"u4", DType::kUInt32},  {"u8", DType::kUInt64},
      {"f2", DType::kFloat16}, {"f4", DType::kFloat32}, {"f8", DType::kFloat64}};
  const size_t end =
      description.empty() ? std::string_view::npos : description.find(description[0], 1);
  Require(end != std::string_view::npos && end > 2 && !description.starts_with('['),
          "it is an array of records; save each field as a plain array");
  const std::string_view code = description.substr(2, end - 2);
  swapped_ = description[1] == '>';
  kind_ = code[0];
  Require(kind_ != 'O',
          "it holds pickled Python objects; convert it with .astype(str) or .astype(float)");
  if (is_text()) {
    const int64_t length = ParseInteger(code.substr(1)).value_or(0);
    RequireInRange("the length of its strings", length, 1, kMaxColumns);
    item_bytes_ = length * (kind_ == 'U' ? 4 : 1);
    return;
  }
  Require(kTypes.contains(code), "its dtype ", Quoted(code),
          " is not a boolean, an integer, a float of up to 64 bits or a string");
  dtype_ = kTypes.at(code);
  item_bytes_ = SizeOf(dtype_);
}

std::string NpyArray::Shape() const { return Text("(", rows_, ", ", columns_, ")"); }

NpyArray NpyArray::Transposed() const {
  NpyArray other = *this;
  std::swap(other.rows_, other.columns_);
  std::swap(other.row_step_, other.column_step_);
  return other;
}

NpyArray NpyArray::Flat() const {
  Require(rows_ == 1 || columns_ == 1, name_, " has the shape ", Shape(),
          ", and should be a vector");
  return columns_ == 1 ? *this : Transposed();
}

NpyArray NpyArray::OneColumn(int64_t column) const {
  NpyArray other = *this;
  other.data_ = At(0, column);
  other.columns_ = 1;
  return other;
}

FeatureValue NpyArray::Item(int64_t row, int64_t column, std::vector<std::byte>& buffer) const {
  if (!swapped_ && !is_text()) return {0, dtype_, std::span(At(row, column), item_bytes_)};
  return Gather(At(row, column), 1, 1, buffer);
}

double NpyArray::Number(int64_t row) const {
  std::vector<std::byte> buffer;
  return FirstNumber(Item(row, 0, buffer));
}

int64_t NpyArray::Integer(int64_t row) const {
  std::vector<std::byte> buffer;
  return FirstInteger(Item(row, 0, buffer));
}

std::string NpyArray::Word(int64_t row, int64_t column) const {
  if (!is_text()) {
    std::vector<std::byte> buffer;
    return FirstNumberAsText(Item(row, column, buffer));
  }
  const std::byte* const item = At(row, column);
  std::string text;
  if (kind_ == 'S') text.assign(reinterpret_cast<const char*>(item), item_bytes_);
  for (int64_t at = 0; kind_ == 'U' && at < item_bytes_; at += 4) {
    uint32_t code = 0;
    std::memcpy(&code, item + at, sizeof(code));
    AppendCodePoint(swapped_ ? __builtin_bswap32(code) : code, text);
  }
  text.resize(text.find_last_not_of('\0') + 1);
  return text;
}

FeatureValue NpyArray::Gather(const std::byte* first, int64_t count, int64_t step,
                              std::vector<std::byte>& buffer) const {
  Require(!is_text(), name_, " holds text, and should hold numbers");
  if ((step == 1 || count == 1) && !swapped_)
    return {0, dtype_, std::span(first, count * item_bytes_)};
  buffer.resize(count * item_bytes_);
  for (int64_t i = 0; i < count; ++i) {
    std::byte* const item = &buffer[i * item_bytes_];
    std::memcpy(item, first + i * step * item_bytes_, item_bytes_);
    if (swapped_) std::reverse(item, item + item_bytes_);
  }
  return {0, dtype_, buffer};
}

FeatureValue NpyArray::Row(int64_t row, std::vector<std::byte>& buffer) const {
  return Gather(At(row, 0), columns_, column_step_, buffer);
}

FeatureValue NpyArray::Slice(int64_t first_row, int64_t count,
                             std::vector<std::byte>& buffer) const {
  return Gather(At(first_row, 0), count, row_step_, buffer);
}

}  // namespace gannet::internal
