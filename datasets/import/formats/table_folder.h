#pragma once

#include "datasets/import/formats/table_formats.h"

// DGL's nodes.csv and edges.csv, and any folder whose files are named for what they hold.
namespace gannet::internal {

bool HasEdgeFile(const FileList& files);

// Throws unless the names leave no doubt.
void ReadTableFolder(const FileList& files, TableLoader& loader);

}  // namespace gannet::internal
