// LINQS's two tables without headers. A line of NAME.content is a paper's id, its features and its
// class. A line of NAME.cites is the cited paper, and then the citing one.

#include "datasets/import/formats/csv/csv_table.h"
#include "datasets/import/formats/dataset_layouts.h"

namespace gannet::internal {

bool TryLinqs(const FileList& files, TableLoader& loader) {
  const FileList found = FilesEndingIn(files, ".content");
  if (found.empty()) return false;
  const InputFile content = OnlyFile(found);
  const TextOptions text{.header = false};
  loader.Load(kCsvFormat, {.kind = TableKind::kNodes,
                           .files = {content},
                           .text = text,
                           .choices = {{Role::kId, {"1"}}, {Role::kLabel, {"last"}}}});
  const InputFile cites = OnlyFile(FilesEndingIn(files, ".cites"), "a .cites file", content);
  loader.Load(kCsvFormat, {.kind = TableKind::kEdges,
                           .files = {cites},
                           .text = text,
                           .choices = {{Role::kSource, {"2"}}, {Role::kTarget, {"1"}}}});
  return true;
}

}  // namespace gannet::internal
