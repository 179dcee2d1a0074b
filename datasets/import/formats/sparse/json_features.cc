#include "datasets/import/formats/sparse/json_features.h"

#include <simdjson.h>

#include <set>

#include "base/fail.h"
#include "base/quoted.h"
#include "datasets/import/formats/sparse/sparse_rows.h"
#include "datasets/import/table/cell_parsing.h"

namespace gannet::internal {
namespace {

// Calls visit(id, features) for each member of each part.
template <class Visitor>
void ForEachJsonNode(const std::vector<InputFile>& files, Unpacker& unpacker,
                     const Visitor& visit) {
  for (const InputFile& file : files) {
    simdjson::dom::parser parser;
    simdjson::dom::object nodes;
    // The parser holds the whole document, so a file is bounded as a line is.
    const std::string text = WholeText(file, unpacker, kMaxLineBytes);
    const simdjson::error_code status = parser.parse(text).get(nodes);
    Require(status == simdjson::SUCCESS, file.name,
            R"( is not one JSON object such as {"7": [3, 9]}: )", simdjson::error_message(status));
    for (const simdjson::dom::key_value_pair node : nodes) {
      try {
        visit(node.key, node.value);
      } catch (const Error& error) {
        Fail(error.code(), file.name, ", node ", Quoted(node.key), ": ", error.what());
      }
    }
  }
}

double JsonFeatureValue(simdjson::dom::element item) {
  double value = 0;
  Require(item.get(value) == simdjson::SUCCESS, "its features should be numbers");
  return value;
}

// Whether the lists are dense vectors rather than indices.
bool HoldsJsonVectors(const TableRequest& request, const ImportContext& context) {
  const SparseForm told = context.options.sparse_features;
  if (told == SparseForm::kJson || told == SparseForm::kIndexLists) return false;
  std::set<size_t> lengths;
  bool all_indices = true;
  ForEachJsonNode(request.files, context.unpacker,
                  [&](std::string_view /*id*/, simdjson::dom::element features) {
                    simdjson::dom::array list;
                    if (features.get(list) != simdjson::SUCCESS) return;
                    size_t length = 0;
                    for (const simdjson::dom::element item : list) {
                      all_indices &= item.is_uint64();
                      ++length;
                    }
                    lengths.insert(length);
                  });
  if (lengths.empty()) return false;
  const std::string& name = request.files[0].name;
  if (told == SparseForm::kNone || !all_indices) {
    Require(lengths.size() == 1, name, " has vectors of ", *lengths.begin(), " and of ",
            *lengths.rbegin(), " numbers");
    return true;
  }
  Require(lengths.size() > 1, name,
          " has equally long lists of whole numbers; pass --sparse-features json if they list the "
          "features that are 1, or --sparse-features none if they are the values");
  return false;
}

void AddJsonFeatures(int64_t row, simdjson::dom::element features, bool vectors, SparseRows& rows) {
  if (simdjson::dom::object values; features.get(values) == simdjson::SUCCESS) {
    for (const auto [feature, value] : values) rows.Add(row, feature, JsonFeatureValue(value));
    return;
  }
  simdjson::dom::array list;
  Require(features.get(list) == simdjson::SUCCESS, "its features should be a list or an object");
  int64_t position = 0;
  for (const simdjson::dom::element item : list) {
    if (vectors) {
      rows.Add(row, position++, JsonFeatureValue(item));
    } else {
      int64_t feature = 0;
      Require(item.get(feature) == simdjson::SUCCESS, "a feature's number is a whole number");
      rows.Add(row, feature, 1);
    }
  }
}

}  // namespace

bool StartsAsJsonObject(const InputFile& file, Unpacker& unpacker) {
  const std::string start = StartOfText(file, unpacker);
  const std::string_view text = Trim(start);
  // An id may be in braces too, as a GUID is.
  return text.starts_with('{') && Trim(text.substr(1)).starts_with('"');
}

std::unique_ptr<TableSource> OpenJsonFeatures(const TableRequest& request,
                                              const ImportContext& context) {
  const bool vectors = HoldsJsonVectors(request, context);
  SparseRows rows(request.files[0].name, context.scratch);
  ForEachJsonNode(request.files, context.unpacker,
                  [&](std::string_view id, simdjson::dom::element features) {
                    const int64_t next = rows.rows();
                    Require(rows.RowOf(id) == next, "it is given twice");
                    AddJsonFeatures(next, features, vectors, rows);
                  });
  return std::move(rows).Finish({.name = vectors ? "JSON vectors" : "sparse JSON",
                                 .repeats = RepeatedEntries::kOnce,
                                 .omits_zero_rows = !vectors});
}

}  // namespace gannet::internal
