// Columns whose values each get an input of their own: categories, members of sets, words, types
// and the nodes of a type without columns.

#include <algorithm>
#include <cmath>

#include "base/quoted.h"
#include "base/random.h"
#include "encoders/column_encoder.h"
#include "encoders/columns.h"
#include "encoders/vocabulary.h"
#include "encoders/words.h"
#include "graph_engine/store/format.h"

namespace gannet::internal {
namespace {

using TokenRows = std::vector<std::vector<Token>>;

Token TokenOfText(const std::string& text) { return TokenOfHash(Checksum(text)); }

// An empty category is a category too, so that a gap can tell something.
TokenRows ReadTokens(const ColumnPlan& plan, const Items& items) {
  TokenRows rows;
  if (plan.encoding == Encoding::kEmbedding) {
    for (const uint64_t key : NodeKeys(items.graph, items.nodes)) {
      rows.push_back({TokenOfHash(Mix(key))});
    }
    return rows;
  }
  if (plan.encoding == Encoding::kType) {
    for (const TypeId type : items.types) {
      rows.push_back({TokenOfText(TypeName(items.graph.info(), items.scope, type))});
    }
    return rows;
  }
  std::vector<std::string> texts;
  items.Read({items.Counterpart(plan.feature).name, &texts});
  if (plan.encoding == Encoding::kWords) return WordsOf(texts);
  for (const std::string& text : texts) {
    std::vector<Token>& tokens = rows.emplace_back();
    if (plan.encoding == Encoding::kCategory) {
      tokens.push_back(TokenOfText(text));
    } else {
      std::ranges::transform(MembersOf(text), std::back_inserter(tokens), TokenOfText);
    }
  }
  return rows;
}

template <class T>
void SortAndMerge(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

// Rare values share one last input, so that a model has learned what to make of an unseen one. If
// there were no rare values, an unseen one gives no input.
class TokenColumn : public ColumnEncoder {
 public:
  TokenColumn(ColumnPlan plan, Vocabulary vocabulary, bool has_rest)
      : plan_(std::move(plan)), vocabulary_(std::move(vocabulary)), has_rest_(has_rest) {}

  int64_t width() const override { return vocabulary_.size() + (has_rest_ ? 1 : 0); }
  bool IsWide() const override { return width() > kMostNarrow; }

  std::string Describe() const override {
    const std::string name = Printable(plan_.feature.name);
    const int64_t size = vocabulary_.size();
    if (plan_.encoding == Encoding::kType) return Text(size, " types");
    if (plan_.encoding == Encoding::kEmbedding) return Text(name, " (", size, " embeddings)");
    if (plan_.encoding == Encoding::kWords) return Text(name, " (", size, " words)");
    return Text(name, " (", plan_.encoding == Encoding::kSet ? "sets of " : "", size,
                " categories)");
  }

  std::vector<std::string> InputNames() const override {
    const std::string name =
        plan_.encoding == Encoding::kEmbedding ? kIdentityColumn : plan_.feature.name;
    return {static_cast<size_t>(width()), name};
  }

  void Encode(const Items& items, const InputCells& cells) const override {
    const int64_t rest = vocabulary_.size();
    const TokenRows rows = ReadTokens(plan_, items);
    std::vector<int64_t> places;
    for (int64_t row = 0; row < items.size(); ++row) {
      places.clear();
      for (const Token token : rows[row]) places.push_back(vocabulary_.Find(token).value_or(rest));
      SortAndMerge(places);
      for (const int64_t place : places) {
        if (place < rest) cells.Set(row, place, vocabulary_.weights[place]);
        if (place == rest && has_rest_) cells.Set(row, place, 1);
      }
    }
  }

  void Save(std::vector<double>& stored) const override {
    stored.push_back(has_rest_ ? 1 : 0);
    vocabulary_.Save(stored);
  }

 private:
  ColumnPlan plan_;
  Vocabulary vocabulary_;
  bool has_rest_;
};

// In how many rows each token occurs. A node counts once for each of its edges.
TokenCounts CountTokens(const ColumnPlan& plan, const Items& sample) {
  TokenRows rows = ReadTokens(plan, sample);
  TokenCounts counts;
  for (int64_t row = 0; row < sample.size(); ++row) {
    SortAndMerge(rows[row]);
    for (const Token token : rows[row]) {
      if (plan.encoding == Encoding::kEmbedding) {
        const double edges = std::expm1(sample.measures.at(kDegreeMeasure)[row]);
        counts[token] = std::max<int64_t>(counts[token], std::llround(edges));
      } else {
        ++counts[token];
      }
    }
  }
  return counts;
}

// A word that most texts have tells little. One in every twentieth text has the weight 1.
void WeighByRarity(const TokenCounts& counts, int64_t texts, Vocabulary& words) {
  for (int64_t place = 0; place < words.size(); ++place) {
    const double rarity =
        static_cast<double>(texts) / static_cast<double>(counts.at(words.token(place)));
    words.weights[place] = std::min(1.0, std::log1p(rarity) / std::log1p(20.0));
  }
}

}  // namespace

EncoderPointer FitTokens(const ColumnPlan& plan, const Items& sample, int64_t most) {
  const TokenCounts counts = CountTokens(plan, sample);
  // An input that only one row has could only be learned by heart.
  Vocabulary vocabulary(counts, plan.encoding == Encoding::kType ? 1 : 2, most);
  if (plan.encoding == Encoding::kWords && vocabulary.size() > kMostNarrow) {
    WeighByRarity(counts, sample.size(), vocabulary);
  }
  const bool has_rest = plan.encoding != Encoding::kWords && vocabulary.size() > 0 &&
                        vocabulary.size() < std::ssize(counts);
  return std::make_unique<TokenColumn>(plan, std::move(vocabulary), has_rest);
}

EncoderPointer LoadTokens(const ColumnPlan& plan, StoredNumbers& stored) {
  const bool has_rest = stored.Next() != 0;
  return std::make_unique<TokenColumn>(plan, Vocabulary(stored), has_rest);
}

}  // namespace gannet::internal
