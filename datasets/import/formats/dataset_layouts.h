#pragma once

#include "datasets/import/formats/table_formats.h"

// Datasets that consist of several files with well-known names. Each function reads the files and
// returns true if they are in its layout, and otherwise does nothing.
namespace gannet::internal {

bool TryPlanetoid(const FileList& files, TableLoader& loader);
bool TryLinqs(const FileList& files, TableLoader& loader);
bool TryOgb(const FileList& files, TableLoader& loader);
bool TryDgl(const FileList& files, TableLoader& loader);

}  // namespace gannet::internal
