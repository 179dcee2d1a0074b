// DeepGNN's TSV: id, type, weight, "f:0.1 0.2;b:text", and "target,type,weight,FEATURES|...".

#include <array>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/csv/tokenizer.h"
#include "datasets/import/formats/deepgnn/record.h"

namespace gannet::internal::deepgnn {
namespace {

// Takes the text before the separator off `rest`.
std::string_view Take(std::string_view& rest, char separator) {
  const std::string_view first = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(first.size() + 1, rest.size()));
  return Trim(first);
}

void ReadFeatures(std::string_view rest, Item& item) {
  for (int64_t id = 0; !rest.empty(); ++id) {
    std::string_view values = Take(rest, ';');
    if (values.empty()) continue;
    Require(values.find(':') != values.npos, Quoted(values),
            " should be a dtype, a colon and values");
    const std::string_view code = Take(values, ':');
    if (code.empty() || values.empty()) continue;
    if (code == "b") {
      item.AddText(id, values);
      continue;
    }
    static const std::map<char, std::string> kKinds{
        {'i', "int"}, {'u', "uint"}, {'f', "float"}, {'d', "double"}};
    const std::optional<DType> dtype =
        kKinds.contains(code[0]) ? DTypeNamed(kKinds.at(code[0]) + std::string(code.substr(1)))
                                 : std::nullopt;
    if (!dtype)
      Fail(ErrorCode::kInvalidArgument, Quoted(code), " is not a dtype such as f, d, i32, u8 or b");
    item.Begin(id, *dtype);
    while (!values.empty()) {
      if (const std::string_view number = Take(values, ' '); !number.empty())
        item.AddNumber(number);
    }
  }
}

// As in DeepGNN, an empty type or weight is 0.
void ReadAttributes(std::string_view type, std::string_view weight, Item& item) {
  item.attributes.type = type.empty() ? 0 : ToType(ToInteger(type));
  item.attributes.weight = weight.empty() ? 0 : static_cast<float>(ToNumber(weight));
}

void ReadNeighbor(int64_t source, std::string_view rest, Item& item) {
  item.Clear();
  item.source = source;
  item.target = ToInteger(Take(rest, ','));
  const std::string_view type = Take(rest, ',');
  ReadAttributes(type, Take(rest, ','), item);
  // DeepGNN's manual has a label before the features, which its decoder does not read.
  if (rest.substr(0, rest.find(',')).find(':') == rest.npos) Take(rest, ',');
  ReadFeatures(rest, item);
}

}  // namespace

void ParseTsv(std::string& block, Batch& batch) {
  ForEachLine(block, batch, [&](std::string_view line, Item& item) {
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
      item.source = node;
      column = 2;
      ReadAttributes(cells[1], cells[2], item);
      column = 4;
      ReadFeatures(cells[3], item);
      item.AddNodeTo(batch);
      column = 5;
      while (!cells[4].empty()) {
        ReadNeighbor(node, Take(cells[4], '|'), item);
        item.AddEdgeTo(batch);
      }
    } catch (const Error& error) {
      throw FieldError{column, error};
    }
  });
}

}  // namespace gannet::internal::deepgnn
