// DeepGNN's TSV: id, type, weight, "f:0.1 0.2;b:text", and "target,type,weight,FEATURES|...".

#include <array>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/deepgnn/record.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal::deepgnn {
namespace {

// Takes the text before the separator off `rest`.
std::string_view Take(std::string_view& rest, char separator) {
  const std::string_view first = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(first.size() + 1, rest.size()));
  return Trim(first);
}

void ReadTsvFeatures(std::string_view rest, Record& record) {
  for (int64_t id = 0; !rest.empty(); ++id) {
    std::string_view values = Take(rest, ';');
    if (values.empty()) continue;
    Require(values.find(':') != values.npos, Quoted(values),
            " should be a dtype, a colon and values");
    const std::string_view code = Take(values, ':');
    if (code.empty() || values.empty()) continue;
    if (code == "b") {
      record.AddText(id, values);
      continue;
    }
    static const std::map<char, std::string> kKinds{
        {'i', "int"}, {'u', "uint"}, {'f', "float"}, {'d', "double"}};
    const std::optional<DType> dtype =
        kKinds.contains(code[0]) ? DTypeNamed(kKinds.at(code[0]) + std::string(code.substr(1)))
                                 : std::nullopt;
    if (!dtype)
      Fail(ErrorCode::kInvalidArgument, Quoted(code), " is not a dtype such as f, d, i32, u8 or b");
    record.Begin(id, *dtype);
    while (!values.empty()) {
      if (const std::string_view number = Take(values, ' '); !number.empty())
        record.AddNumber(number);
    }
  }
}

// As in DeepGNN, an empty type or weight is 0.
void ReadTsvAttributes(std::string_view type, std::string_view weight, Record& record) {
  record.attributes.type = type.empty() ? 0 : ToType(ToInteger(type));
  record.attributes.weight = weight.empty() ? 0 : static_cast<float>(ToNumber(weight));
}

void ReadNeighbor(int64_t source, std::string_view rest, Record& record) {
  record.Clear();
  record.source = source;
  record.target = ToInteger(Take(rest, ','));
  const std::string_view type = Take(rest, ',');
  ReadTsvAttributes(type, Take(rest, ','), record);
  // DeepGNN's manual has a label before the features, which its decoder does not read.
  if (rest.substr(0, rest.find(',')).find(':') == rest.npos) Take(rest, ',');
  ReadTsvFeatures(rest, record);
}

}  // namespace

void ParseTsv(std::string& block, RowBuffer& buffer) {
  ForEachLine(block, buffer, [&](std::string_view line, Record& record) {
    std::array<std::string_view, 5> cells;
    for (std::string_view& cell : cells) {
      cell = Take(line, '\t');
      if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"'))
        cell = cell.substr(1, cell.size() - 2);
    }
    Require(Trim(line).empty(), "it has more than 5 columns");
    if (cells[0] == "node_id") return;
    size_t column = 1;
    try {
      const int64_t node = ToInteger(cells[0]);
      record.source = node;
      column = 2;
      ReadTsvAttributes(cells[1], cells[2], record);
      column = 4;
      ReadTsvFeatures(cells[3], record);
      record.AddNodeTo(buffer);
      column = 5;
      while (!cells[4].empty()) {
        ReadNeighbor(node, Take(cells[4], '|'), record);
        record.AddEdgeTo(buffer);
      }
    } catch (const Error& error) {
      throw FieldError{column, error};
    }
  });
}

}  // namespace gannet::internal::deepgnn
