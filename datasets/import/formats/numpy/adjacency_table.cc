#include "datasets/import/formats/numpy/adjacency_table.h"

#include <array>
#include <utility>

#include "base/fail.h"
#include "datasets/import/formats/matrix/declared_edges.h"
#include "datasets/import/formats/numpy/array_columns.h"
#include "datasets/import/formats/numpy/array_tables.h"
#include "datasets/import/formats/sparse/row_sorting.h"

namespace gannet::internal {
namespace {

// Gathers edges, and hands them on in batches.
class EdgeBatcher {
 public:
  EdgeBatcher(const std::optional<NpyArray>& names, BatchVisitor visit)
      : visit_(visit),
        source_column_(MakeNodeColumn(std::make_unique<SpanColumn<int64_t>>(sources_), names)),
        target_column_(MakeNodeColumn(std::make_unique<SpanColumn<int64_t>>(targets_), names)),
        weight_column_(weights_) {}

  void Add(int64_t source, int64_t target, float weight) {
    rows_[size_] = source;
    sources_[size_] = source;
    targets_[size_] = target;
    weights_[size_] = weight;
    if (++size_ == kCapacity) Flush();
  }

  void Flush() {
    const std::array<TableColumn*, 3> columns{source_column_.get(), target_column_.get(),
                                              &weight_column_};
    visit_({.columns = columns, .end = std::exchange(size_, 0), .places = rows_});
  }

 private:
  static constexpr size_t kCapacity = 512;

  BatchVisitor visit_;
  size_t size_ = 0;
  std::array<uint64_t, kCapacity> rows_{};  // Of the matrix, which messages give.
  std::array<int64_t, kCapacity> sources_{};
  std::array<int64_t, kCapacity> targets_{};
  std::array<float, kCapacity> weights_{};
  std::unique_ptr<TableColumn> source_column_;
  std::unique_ptr<TableColumn> target_column_;
  SpanColumn<float> weight_column_;
};

class AdjacencySource final : public TableSource {
 public:
  AdjacencySource(SparseArray matrix, std::optional<NpyArray> names, Unpacker& unpacker)
      : matrix_(std::move(matrix)),
        names_(std::move(names)),
        unpacker_(unpacker),
        schema_(ArraySchema(matrix_.indices.name())) {
    for (const Role role : {Role::kSource, Role::kTarget, Role::kWeight}) {
      schema_.fields.push_back({.type = ColumnType::Declared(ValueKind::kNumber), .role = role});
    }
    if (matrix_.rows() != matrix_.columns) schema_.relation = RowsToColumns();
  }

  const Schema& schema() const override { return schema_; }

  std::vector<std::string> Describe(bool /*positional*/) const override {
    if (schema_.name == matrix_.values.name()) return {schema_.name + " as edges"};
    return {Text(schema_.name, " as edges, weighted by ", matrix_.values.name())};
  }

  std::unique_ptr<TableSource> ImpliedNodes() const override {
    return NodeCountTable(matrix_.offsets.name(), matrix_.rows());
  }
  std::unique_ptr<TableSource> ImpliedTargets() const override {
    ChargeDeclaredNodes(schema_.name, matrix_.columns, unpacker_);
    return NodeCountTable(schema_.name, matrix_.columns);
  }

  // A chunk is a range of the matrix's rows.
  std::unique_ptr<ChunkStream> OpenPart(size_t /*part*/) override {
    constexpr int64_t kEdgeBytes = 16;
    const int64_t row_bytes = kEdgeBytes * matrix_.values.rows() / (matrix_.rows() + 1);
    return RowChunks(schema_.name, matrix_.rows(), row_bytes);
  }

  void Decode(Chunk& chunk, BatchVisitor visit) const override {
    EdgeBatcher batcher(names_, visit);
    for (uint64_t row = chunk.begin; row < chunk.end; ++row) {
      try {
        AddRow(static_cast<int64_t>(row), batcher);
      } catch (const Error& error) {
        batcher.Flush();  // A fault in an earlier edge comes first.
        throw RowFault{row, Text(": ", error.what()), error.code()};
      }
    }
    batcher.Flush();
  }

 private:
  void AddRow(int64_t row, EdgeBatcher& batcher) const {
    const auto [begin, end] = matrix_.Entries(row);
    for (int64_t entry = begin; entry < end; ++entry) {
      const auto weight = static_cast<float>(matrix_.values.Number(entry));
      if (weight != 0) batcher.Add(row, matrix_.Index(entry), weight);
    }
  }

  SparseArray matrix_;
  std::optional<NpyArray> names_;
  Unpacker& unpacker_;
  Schema schema_;
};

}  // namespace

std::unique_ptr<TableSource> AdjacencyTable(const SparseArray& matrix,
                                            const std::optional<NpyArray>& names,
                                            Unpacker& unpacker) {
  return std::make_unique<AdjacencySource>(matrix, names, unpacker);
}

}  // namespace gannet::internal
