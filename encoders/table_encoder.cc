#include "encoders/table_encoder.h"

#include <algorithm>

#include "graph_engine/schema_json.h"

namespace gannet::internal {
namespace {

constexpr int64_t kMostNodeTokens = int64_t{1} << 14;
constexpr int64_t kMostEmbeddings = int64_t{1} << 17;
constexpr int64_t kMostEdgeTokens = 32;  // The inputs of edges are dense.

bool IsNumberByNumber(Encoding encoding) {
  return encoding == Encoding::kNumbers || encoding == Encoding::kDate ||
         encoding == Encoding::kAge || encoding == Encoding::kMeasure;
}

// The rows that the plan is for.
Array<int64_t> PlacesFor(const ColumnPlan& plan, const Items& items) {
  if (plan.encoding == Encoding::kType || plan.encoding == Encoding::kMeasure) {
    return SpreadPositions(items.size(), items.size());
  }
  if (plan.encoding != Encoding::kEmbedding) {
    return items.PlacesWith(items.Counterpart(plan.feature));
  }
  const GraphInfo& info = items.graph.info();
  for (const auto& [type, count] : info.nodes_by_type) {
    if (TypeName(info, Scope::kNode, type) == plan.feature.name) {
      return items.PlacesWith({.types = {type}});
    }
  }
  return {};
}

EncoderPointer FitColumn(const ColumnPlan& plan, const Items& sample, NumberDetail detail) {
  if (IsNumberByNumber(plan.encoding)) return FitNumbers(plan, sample, detail);
  if (plan.encoding == Encoding::kSparseNumbers) return FitSparseNumbers(plan, sample);
  if (plan.encoding == Encoding::kEmbedding) return FitTokens(plan, sample, kMostEmbeddings);
  return FitTokens(plan, sample, sample.scope == Scope::kNode ? kMostNodeTokens : kMostEdgeTokens);
}

EncoderPointer LoadColumn(const ColumnPlan& plan, StoredNumbers stored) {
  if (IsNumberByNumber(plan.encoding)) return LoadNumbers(plan, stored);
  if (plan.encoding == Encoding::kSparseNumbers) return LoadSparseNumbers(plan, stored);
  return LoadTokens(plan, stored);
}

}  // namespace

bool TableEncoder::Add(const ColumnPlan& plan, const Items& sample, NumberDetail detail) {
  EncoderPointer encoder = FitColumn(plan, sample.At(PlacesFor(plan, sample)), detail);
  if (encoder->width() == 0) return false;
  parts_.push_back({plan, std::move(encoder)});
  std::ranges::stable_partition(parts_, [](const Part& part) { return !part.encoder->IsWide(); });
  return true;
}

Json TableEncoder::Save(const std::string& name, FittedEncoders& fitted) const {
  Json description = Json::array();
  for (const auto& [plan, encoder] : parts_) {
    encoder->Save(fitted.tensors[Text(name, description.size())]);
    description.push_back({{"encoding", kEncodingNames[plan.encoding]}, {"feature", plan.feature}});
  }
  return description;
}

TableEncoder TableEncoder::Load(const Json& description, const std::string& name,
                                const FittedEncoders& fitted) {
  TableEncoder table;
  for (const Json& part : description) {
    const ColumnPlan plan{kEncodingNames.Parse(part.at("encoding").get<std::string>()),
                          part.at("feature").get<FeatureInfo>()};
    const std::string tensor = Text(name, table.parts_.size());
    Require(fitted.tensors.contains(tensor), "the tensor ", tensor, " is missing");
    table.parts_.push_back({plan, LoadColumn(plan, StoredNumbers(fitted.tensors.at(tensor)))});
  }
  return table;
}

int64_t TableEncoder::width() const {
  int64_t sum = 0;
  for (const Part& part : parts_) sum += part.encoder->width();
  return sum;
}

int64_t TableEncoder::narrow_width() const {
  int64_t sum = 0;
  for (const Part& part : parts_) sum += part.encoder->IsWide() ? 0 : part.encoder->width();
  return sum;
}

std::vector<ColumnPlan> TableEncoder::plans() const {
  std::vector<ColumnPlan> all;
  all.reserve(parts_.size());
  for (const Part& part : parts_) all.push_back(part.plan);
  return all;
}

std::vector<std::string> TableEncoder::Describe() const {
  std::vector<std::string> phrases;
  phrases.reserve(parts_.size());
  for (const Part& part : parts_) phrases.push_back(part.encoder->Describe());
  return phrases;
}

std::vector<std::string> TableEncoder::InputNames() const {
  std::vector<std::string> names;
  for (const Part& part : parts_)
    std::ranges::move(part.encoder->InputNames(), std::back_inserter(names));
  return names;
}

void TableEncoder::Encode(const Items& items, RowWriter& writer, bool structural) const {
  int64_t first = 0;
  for (const auto& [plan, encoder] : parts_) {
    if (structural || plan.feature.scaling != "structural") {
      const Array<int64_t> places = PlacesFor(plan, items);
      const InputCells cells{writer, places, first};
      if (std::ssize(places) == items.size()) {
        encoder->Encode(items, cells);
      } else {
        encoder->Encode(items.At(places), cells);
      }
    }
    first += encoder->width();
  }
}

}  // namespace gannet::internal
