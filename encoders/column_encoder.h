#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/names.h"
#include "encoders/items.h"
#include "encoders/number_encoder.h"
#include "encoders/row_writer.h"
#include "encoders/stored_numbers.h"

namespace gannet::internal {

enum class Encoding : uint8_t {
  kNumbers,        // Dense columns.
  kSparseNumbers,  // Columns that are mostly 0.
  kDate,
  kAge,  // A time, counted back from the time as of which its row is seen.
  kCategory,
  kSet,
  kWords,
  kEmbedding,  // An input for each node of one type.
  kType,       // The node's type.
  kMeasure,    // One of Items::measures.
};
inline constexpr EnumNames<Encoding, 10> kEncodingNames{{"numbers", "sparse numbers", "date", "age",
                                                         "category", "set", "words", "embedding",
                                                         "type", "measure"}};

// What an encoder reads, and how.
struct ColumnPlan {
  Encoding encoding = Encoding::kNumbers;
  // As the training graph describes it. Only the name is set for the last three encodings: that of
  // the node type, none, and that of the measure.
  FeatureInfo feature;
};

// Up to so many inputs are a table's few columns. More are kept in check by dropout.
inline constexpr int64_t kMostNarrow = 64;

// Turns one feature into inputs. It is given only rows that may have the feature.
class ColumnEncoder {
 public:
  virtual ~ColumnEncoder() = default;

  virtual int64_t width() const = 0;
  virtual bool IsWide() const = 0;
  virtual std::string Describe() const = 0;
  // For each input, the user's column that it comes from.
  virtual std::vector<std::string> InputNames() const = 0;
  virtual void Encode(const Items& items, const InputCells& cells) const = 0;
  virtual void Save(std::vector<double>& stored) const = 0;
};

using EncoderPointer = std::unique_ptr<const ColumnEncoder>;

// For kNumbers, kDate, kAge and kMeasure.
EncoderPointer FitNumbers(const ColumnPlan& plan, const Items& sample, NumberDetail detail);
EncoderPointer LoadNumbers(const ColumnPlan& plan, StoredNumbers& stored);

EncoderPointer FitSparseNumbers(const ColumnPlan& plan, const Items& sample);
EncoderPointer LoadSparseNumbers(const ColumnPlan& plan, StoredNumbers& stored);

// For the other encodings. At most `most` tokens get inputs.
EncoderPointer FitTokens(const ColumnPlan& plan, const Items& sample, int64_t most);
EncoderPointer LoadTokens(const ColumnPlan& plan, StoredNumbers& stored);

}  // namespace gannet::internal
