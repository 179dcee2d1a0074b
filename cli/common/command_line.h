#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "cli/common/graph_argument.h"

// What the two executables share.
namespace gannet::cli {

// Lets `define` add commands, runs the one that was asked for, and turns any failure into one line
// on standard error. Returns the exit status: 0, 1 for a failure or 2 for wrong usage.
int RunCommandLine(int argc, char** argv, const std::function<void(CLI::App&)>& define);

// Any exception, as one sentence for the user.
Error AsError(const std::exception& exception);

// Ends the command's help with these command lines.
void SetExamples(CLI::App& command, const std::vector<std::string>& examples);

// The GRAPH argument and its flags.
void AddGraph(CLI::App& command, GraphArgument& graph);

// A flag that names a file.
CLI::Option* AddFile(CLI::App& command, const std::string& flag, std::filesystem::path& path,
                     const std::string& help);

// For `transform`: bytes, with an optional K, M, G or T (powers of 1024), as in 512M or 1.5GiB.
CLI::Validator ByteSize();

// An integer flag in decimal. CLI11 alone would read 010 as 8, and a number too large as the
// largest.
CLI::Validator Integer(int64_t lowest, int64_t highest);

}  // namespace gannet::cli
