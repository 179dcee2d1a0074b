#include "datasets/import/pair_file.h"

#include <bit>

#include "datasets/import/formats/row_scan.h"
#include "datasets/import/formats/table_formats.h"
#include "datasets/import/staging/cell_values.h"
#include "datasets/import/table/role_binding.h"

namespace gannet::internal {
namespace {

void ScanPairs(TableSource& table, const BoundRoles& roles, const ImportOptions& options,
               const PairRequest& wanted, const std::function<void(NamedPair)>& visit) {
  std::vector used{roles.ColumnOf(Role::kSource), roles.ColumnOf(Role::kTarget)};
  if (wanted.splits && roles.Has(Role::kSplit)) used.push_back(roles.ColumnOf(Role::kSplit));
  ScanRows(table, used, [&](std::span<TableColumn* const> columns, size_t row) {
    const auto end = [&](size_t column) {
      int64_t id = 0;
      if (!wanted.named && columns[column]->AsInteger(row, id)) return Text(id);
      return std::string(columns[column]->AsName(row));
    };
    NamedPair pair{end(used[0]), end(used[1])};
    if (used.size() > 2) {
      const int bits = SplitBitsOf(columns[used[2]]->AsText(row), options, /*edges=*/true);
      pair.split =
          bits == 0 ? "none" : kSplitNames.at(std::countr_zero(static_cast<unsigned>(bits)));
    }
    visit(std::move(pair));
  });
}

}  // namespace

void ReadPairFile(const std::filesystem::path& path, const PairRequest& wanted,
                  const std::function<void(NamedPair)>& visit) {
  const ImportOptions options;
  Scratch scratch(std::filesystem::temp_directory_path(), options.build.memory);
  Unpacker unpacker(scratch, options.max_unpacked);
  Summary summary;
  Corrections corrections;
  const ImportContext context{options, scratch, unpacker, summary, corrections};
  try {
    TableRequest request{.kind = TableKind::kEdges, .files = DataFiles(unpacker.List(path))};
    if (const auto& types = wanted.types)
      request.relation = Relation{types->source, "", types->target};
    Require(!request.files.empty(), path, " holds no table");
    const EarlierTables earlier{.named = wanted.named};
    const auto table = TableFormatOf(request.files[0], context).open(request, earlier, context);
    if (table == nullptr) return;
    ScanPairs(*table, BindRoles(table->schema(), request, earlier, options), options, wanted,
              visit);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) throw;
    throw Error(ErrorCode::kDataLoss, error.what());
  }
}

}  // namespace gannet::internal
