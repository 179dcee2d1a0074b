#pragma once

#include <memory>

#include "datasets/import/io/input_file.h"

namespace gannet::internal {

// The file's text as UTF-8. Its encoding is what a byte order mark declares, or else
// InputFile::encoding, or else UTF-8. Nothing is guessed. A byte that is invalid in another
// encoding throws here; UTF-8 is passed on as it is, so that CheckUtf8 can check it on several
// threads.
std::unique_ptr<ByteStream> OpenAsUtf8(const InputFile& file, Unpacker& unpacker);

}  // namespace gannet::internal
