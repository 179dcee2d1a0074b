#include "datasets/import/formats/row_scan.h"

#include "base/fail.h"

namespace gannet::internal {
namespace {

void ScanBatch(const RecordBatch& batch, bool text, ScannedRowVisitor visit, uint64_t& rows_left) {
  for (size_t row = batch.begin; row < batch.end && rows_left > 0; ++row, --rows_left) {
    try {
      Require(batch.last_row_fault.empty() || row + 1 < batch.end, batch.last_row_fault);
      visit(batch.columns, row);
    } catch (const Error& error) {
      const uint64_t place = batch.places.empty() ? row : batch.places[row];
      const std::string cause = Text(": ", error.what());
      if (text) throw LineFault{static_cast<uint32_t>(place), cause, error.code()};
      throw RowFault{place, cause, error.code()};
    }
  }
}

void ScanPart(const TableSource& source, ChunkStream& chunks, ScannedRowVisitor visit,
              uint64_t& rows_left) {
  const bool text = chunks.first_line().has_value();
  int64_t line = chunks.first_line().value_or(0);
  try {
    for (Chunk chunk; rows_left > 0 && chunks.Next(chunk); line += chunk.lines) {
      if (text) CheckUtf8(chunk.text);
      source.Decode(chunk,
                    [&](const RecordBatch& batch) { ScanBatch(batch, text, visit, rows_left); });
    }
  } catch (const LineFault& fault) {
    FailAtLine(chunks.name(), line, fault);
  } catch (const RowFault& fault) {
    Fail(fault.code, chunks.name(), ", row ", fault.row, fault.text);
  }
}

}  // namespace

void ScanRows(TableSource& source, const std::vector<size_t>& used, ScannedRowVisitor visit,
              uint64_t most_rows) {
  std::vector<Binding> bindings(source.schema().fields.size(), {Role::kIgnored, /*chosen=*/true});
  for (const size_t column : used) bindings[column].role = Role::kKept;
  source.Prepare(bindings);
  for (size_t part = 0; part < source.parts() && most_rows > 0; ++part) {
    ScanPart(source, *source.OpenPart(part), visit, most_rows);
  }
}

}  // namespace gannet::internal
