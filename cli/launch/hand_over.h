#pragma once

namespace gannet::cli {

// Runs the command in `gannet-train`, in place of this process. If that cannot load its LibTorch,
// it throws an Error that says why.
[[noreturn]] void HandOver(char** argv);

}  // namespace gannet::cli
