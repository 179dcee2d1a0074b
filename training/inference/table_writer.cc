#include "training/inference/table_writer.h"

#include <absl/strings/str_replace.h>

#include <array>
#include <charconv>
#include <cmath>
#include <iostream>

#include "base/json.h"
#include "cli/common/graph_argument.h"
#include "training/inference/layerwise.h"

namespace gannet::cli {
namespace {

namespace fs = std::filesystem;
using internal::Fail;

constexpr size_t kBufferBytes = 1 << 20;

// JSON cannot hold other bytes than UTF-8, and replacing them could give two nodes one name.
std::string JsonString(const std::string& text) {
  try {
    return internal::Json(text).dump();
  } catch (const internal::Json::type_error&) {
    Fail(ErrorCode::kFailedPrecondition, "the name ", internal::JsonText(internal::Json(text)),
         " is not UTF-8, so JSON cannot hold it; write CSV");
  }
}

// A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first. A
// name that has such apostrophes of its own gets one more, so that it stays another name.
bool NeedsApostrophe(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of('\'')));
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string::npos || std::string_view("=+-@").find(text[start]) == std::string::npos)
    return false;
  const bool number = text[0] == '-' && text.size() > 1 &&
                      text.find_first_not_of("0123456789.", 1) == std::string::npos;
  return !number;
}

std::string InQuotesIfNeeded(const std::string& cell) {
  // In some languages, spreadsheets split at semicolons or tabs.
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  return "\"" + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + "\"";
}

[[noreturn]] void RefuseToReplace(const fs::path& file) {
  Fail(ErrorCode::kAlreadyExists, file, " exists; choose another file, or replace it with --force");
}

bool IsJsonLines(const fs::path& file, const std::string& format) {
  if (!format.empty()) return format == "jsonl";
  const fs::path ending = file.extension();
  return ending == ".jsonl" || ending == ".ndjson" || ending == ".json";
}

}  // namespace

TableWriter::TableWriter(const std::string& file, const std::string& format, bool force)
    : name_(file), json_(IsJsonLines(file, format)), force_(force) {
  if (file == "-") return;
  std::error_code ignored;
  const fs::file_status status = fs::status(file, ignored);
  internal::Require(!exists(status) || is_regular_file(status), fs::path(file),
                    " is not a regular file; name one, or - for standard output");
  if (exists(status) && !force) RefuseToReplace(file);
  draft_.emplace(file);
}

void TableWriter::Header(const std::vector<std::string>& columns) {
  if (json_) return;
  for (const std::string& column : columns) String("", column);
  EndRow();
}

void TableWriter::Begin(const char* key) {
  if (std::exchange(in_row_, true)) {
    buffer_ += ',';
  } else if (json_) {
    buffer_ += '{';
  }
  if (json_) buffer_.append("\"").append(key).append("\":");
}

void TableWriter::Append(float value) {
  if (!std::isfinite(value)) Fail(ErrorCode::kFailedPrecondition, internal::kOutputNotFinite);
  std::array<char, 32> text{};
  buffer_.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr);
}

void TableWriter::Integer(const char* key, int64_t value) {
  Begin(key);
  buffer_ += std::to_string(value);
}

void TableWriter::Number(const char* key, float value) {
  Begin(key);
  Append(value);
}

void TableWriter::AppendCell(const std::string& text, bool escaped) {
  const bool apostrophe = NeedsApostrophe(text);
  if (apostrophe || escaped) ++escaped_;
  buffer_ += InQuotesIfNeeded(apostrophe ? "'" + text : text);
}

void TableWriter::String(const char* key, const std::string& value) {
  Begin(key);
  if (json_) {
    buffer_ += JsonString(value);
  } else {
    AppendCell(value, /*escaped=*/false);
  }
}

void TableWriter::Strings(const char* key, const std::vector<std::string>& values) {
  Begin(key);
  if (json_) {
    buffer_ += internal::JsonText(internal::Json(values));
    return;
  }
  std::vector<std::string> parts = values;
  for (std::string& part : parts) absl::StrReplaceAll({{"\\", "\\\\"}, {";", "\\;"}}, &part);
  AppendCell(internal::Join(parts, ";"), parts != values);
}

void TableWriter::Numbers(const char* key, std::span<const float> values, size_t cells) {
  Begin(key);
  if (json_) buffer_ += '[';
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0) buffer_ += ',';
    Append(values[i]);
  }
  buffer_ += json_ ? "]" : std::string(cells - values.size(), ',');
}

void TableWriter::NamedNumbers(const char* key, const std::vector<std::string>& names,
                               std::span<const float> values) {
  if (!json_) {
    Numbers(key, values, values.size());
    return;
  }
  while (quoted_names_.size() < names.size())
    quoted_names_.push_back(JsonString(names[quoted_names_.size()]));
  Begin(key);
  for (size_t i = 0; i < values.size(); ++i) {
    buffer_.append(i == 0 ? "{" : ",").append(quoted_names_[i]).append(":");
    Append(values[i]);
  }
  buffer_ += '}';
}

void TableWriter::EndRow() {
  buffer_ += json_ ? "}\n" : "\n";
  in_row_ = false;
  if (buffer_.size() >= kBufferBytes) Flush();
}

void TableWriter::Flush() {
  if (draft_) {
    draft_->Append(buffer_);
  } else if (!(std::cout << buffer_)) {
    Fail(ErrorCode::kInternal, "cannot write to standard output");
  }
  buffer_.clear();
}

void TableWriter::Finish() {
  Flush();
  try {
    if (draft_) force_ ? draft_->PublishOrReplace() : draft_->PublishAsNew();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kAlreadyExists) RefuseToReplace(name_);
    throw;
  }
  if (escaped_ == 0) return;
  LogLine(internal::Text("escaped the names in ", escaped_, " cells of ", name_,
                         ", with ' before a formula or \\ before a ; or \\ in a list; JSON Lines "
                         "has names as they are"));
}

}  // namespace gannet::cli
