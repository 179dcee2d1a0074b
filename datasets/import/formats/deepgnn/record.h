#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/options.h"
#include "datasets/import/staging/row_buffer.h"

// What the parsers of DeepGNN's three formats share.
namespace gannet::internal::deepgnn {

// Nodes of different types may use one feature id for numbers and for text, so those are staged
// apart.
constexpr int FeatureNumber(int id, bool text) { return 2 * id + (text ? 1 : 0); }

// NumPy's names, and DeepGNN's "float", "double" and "bool".
std::optional<DType> DTypeNamed(std::string_view name);

// These throw kInvalidArgument.
int64_t ToInteger(std::string_view text);
double ToNumber(std::string_view text);
TypeId ToType(int64_t type);
// -1 is never.
constexpr Time RemovalTime(int64_t time) { return time == -1 ? kNever : time; }

// One node or edge while it is read.
class Record {
 public:
  void Clear();

  // Starts a value. Its numbers and indices follow.
  FeatureValue& Begin(int64_t id, DType dtype);
  void AddText(int64_t id, std::string_view text);
  void AddIndex(int64_t index) { Last().indices.push_back(index); }
  void AddNumber(std::string_view text);
  template <class T>
  void AddNumber(T number) {
    Add(DTypeOf<T>(), &number);
  }
  FeatureValue& LastValue() { return values_.back(); }
  // Room for numbers that already have the value's dtype.
  std::byte* Extend(size_t bytes);

  // The source is a node's id.
  void AddNodeTo(RowBuffer& buffer);
  void AddEdgeTo(RowBuffer& buffer);
  // Such as "node 7: ", once the ids are known.
  std::string Subject() const;

  std::optional<int64_t> source;
  std::optional<int64_t> target;
  NewEdge attributes;

 private:
  struct Storage {
    std::vector<std::byte> bytes;
    std::vector<int64_t> indices;
  };

  Storage& Last() { return storage_[values_.size() - 1]; }
  void Add(DType dtype, const void* number);
  std::span<const FeatureValue> Values();

  std::vector<FeatureValue> values_;
  std::deque<Storage> storage_;
};

// Whether a line is blank or a comment.
bool IsSkipped(std::string_view line);

// Calls parse(line, record) for each line that is not blank or a comment, and gives its errors a
// place. `parse` may throw FieldError to add a column.
struct FieldError {
  size_t column;
  Error error;
};
void ForEachLine(std::string_view block, RowBuffer& buffer,
                 const std::function<void(std::string_view, Record&)>& parse);

// Reads a block of lines into the buffer. Throws LineFault.
using Parser = std::function<void(std::string& block, RowBuffer& buffer)>;
Parser EdgeListParser(const DeepGnnOptions& options);
void ParseJsonLines(std::string& block, RowBuffer& buffer);
void ParseTsv(std::string& block, RowBuffer& buffer);

}  // namespace gannet::internal::deepgnn
