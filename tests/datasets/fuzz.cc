// Imports the fuzzer's bytes in the format that the program is named for, all the way to a stored
// graph. The first byte chooses the options. Any outcome but an Error or a graph that verifies is a
// fault.

#include <absl/strings/str_split.h>
#include <sched.h>

#include <cerrno>
#include <cstdint>

#include "base/files.h"
#include "base/temporary_folder.h"
#include "datasets/import/formats/inputs.h"
#include "datasets/import/import.h"
#include "gannet/graph.h"

namespace gannet::internal {
namespace {

bool Fuzzes(std::string_view format) {
  return std::string_view(program_invocation_short_name).ends_with(format);
}

// Form feeds, or this where the files are binary, part the bytes into several files. The NumPy
// fuzzer gives each file a name, so it also reaches the layouts of folders.
constexpr const char* kNextFile = "\f\fnext\f\f";

ImportOptions OptionsFrom(uint8_t bits) {
  ImportOptions options{.normalize = static_cast<Normalize>((bits >> 4) % 3),
                        .max_unpacked = 1 << 20};
  options.build = {
      .shards = 1 + bits % 2,
      .force = true,
      .rules = {.undirected = (bits & 2) != 0,
                .merge = (bits & 4) != 0 ? Merge::kSum : Merge::kNone,
                .missing_nodes = (bits & 8) != 0 ? MissingNodes::kCreate : MissingNodes::kError}};
  if (Fuzzes("table")) {
    constexpr std::array kForms{SparseForm::kDetect, SparseForm::kTriplets, SparseForm::kIndexLists,
                                SparseForm::kJson};
    options.sparse_features = kForms[bits >> 6];
  } else if (bits >= 192) {
    options.deepgnn.label_feature = 1;
  }
  if (Fuzzes("deepgnn_list")) options.format = Format::kDeepGnnList;
  if (Fuzzes("deepgnn_json")) options.format = Format::kDeepGnnJson;
  if (Fuzzes("deepgnn_tsv")) options.format = Format::kDeepGnnTsv;
  return options;
}

Inputs InputsFrom(const std::string& bytes) {
  const auto file = [](std::string name, const std::string& content) {
    // An exact allocation, so that the sanitizer sees a read past its end.
    const auto copy = std::make_shared<std::vector<char>>(content.begin(), content.end());
    return InputFile{std::move(name), {{copy->data(), copy->size()}, copy}};
  };
  Inputs inputs;
  const std::vector<std::string> parts = absl::StrSplit(bytes, Fuzzes("table") ? "\f" : kNextFile);
  if (Fuzzes("table") && parts.size() > 1) {
    const std::array kinds{TableKind::kNodes, TableKind::kEdges, TableKind::kLabels,
                           TableKind::kFeatures};
    for (size_t i = 0; i < std::min(parts.size(), kinds.size()); ++i) {
      if (!parts[i].empty() || i == 1)
        inputs.tables.push_back({kinds[i], {file("table", parts[i])}});
    }
  } else if (Fuzzes("numpy") || Fuzzes("planetoid")) {
    for (size_t i = 0; i + 1 < parts.size(); i += 2)
      inputs.files.push_back(file(parts[i], parts[i + 1]));
  }
  if (inputs.files.empty() && inputs.tables.empty()) inputs.files.push_back(file("input", bytes));
  return inputs;
}

void Run(uint8_t bits, const std::string& bytes) {
  static const TemporaryFolder kSpace(std::filesystem::temp_directory_path());
  const ImportOptions options = OptionsFrom(bits);
  const Inputs inputs = InputsFrom(bytes);
  Scratch scratch(kSpace.path(), int64_t{64} << 20);
  Unpacker unpacker(scratch, options.max_unpacked);
  try {
    ImportInputs(inputs, options, scratch, unpacker, kSpace.path() / "graph");
  } catch (const Error&) {
    return;
  }
  VerifyGraph(kSpace.path() / "graph");
}

}  // namespace
}  // namespace gannet::internal

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  // On one core the import uses one thread, so that an input always takes the same path.
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  return sched_setaffinity(0, sizeof(one), &one);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0) gannet::internal::Run(data[0], std::string(data + 1, data + size));
  return 0;
}
