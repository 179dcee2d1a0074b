#pragma once

#include <algorithm>
#include <cctype>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/programs.h"

namespace gannet::test {

// What the --help of one command lists.
struct HelpPage {
  std::vector<std::string> arguments;  // The positional ones.
  std::vector<std::string> subcommands;
  std::vector<std::string> undescribed;  // Flags, arguments and subcommands.
  bool has_example = false;
};

// CLI11 starts a description in this column: on the next line, if the name reaches that far.
inline constexpr size_t kHelpColumn = 30;

inline bool IsDescribed(const std::string& line, const std::string& next_line) {
  if (next_line.find_first_not_of(' ') == kHelpColumn) return true;
  if (line.size() <= kHelpColumn + 1 || line[kHelpColumn - 1] != ' ') return false;
  // A long name may have a space there by chance, before a word such as REQUIRED.
  const bool padded = line[kHelpColumn - 2] == ' ';
  return padded || std::isupper(static_cast<unsigned char>(line[kHelpColumn + 1])) == 0;
}

// CLI11 indents an option group by two more spaces, which this takes away.
inline std::vector<std::string> HelpLines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  bool in_group = false;
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with("  ")) {
      in_group = line.starts_with("[Option Group");
    } else if (in_group) {
      line.erase(0, 2);
    }
    lines.push_back(line);
  }
  return lines;
}

inline HelpPage ParseHelp(const std::string& text) {
  std::vector<std::string> lines = HelpLines(text);
  lines.emplace_back();  // So that every line has a next one.

  HelpPage page;
  std::string heading;
  for (size_t i = 0; i + 1 < lines.size(); ++i) {
    const std::string& line = lines[i];
    const size_t indent = line.find_first_not_of(' ');
    if (indent == 0) heading = line;
    if (indent != 2) continue;
    if (heading == "Example:" || heading == "Examples:") {
      page.has_example = true;
      continue;
    }
    const std::string name = line.substr(indent, line.find(' ', indent) - indent);
    if (heading == "Positionals:") page.arguments.push_back(name);
    if (heading == "Subcommands:") page.subcommands.push_back(name);
    if (!IsDescribed(line, lines[i + 1])) page.undescribed.push_back(name);
  }
  return page;
}

// Expects `gannet COMMAND --help` to describe every flag and argument, and to show an example.
// Expects the same of each subcommand that is not in `skipped`.
inline void ExpectCompleteHelp(Arguments command, const std::vector<std::string>& skipped = {}) {
  Arguments asking = command;
  asking.emplace_back("--help");
  const auto [status, output] = Gannet(asking);
  const std::string title = testing::PrintToString(asking);
  ASSERT_EQ(status, 0) << title << '\n' << output;
  const HelpPage page = ParseHelp(output);
  EXPECT_THAT(page.undescribed, testing::IsEmpty()) << title;
  EXPECT_TRUE(page.has_example) << title << " shows no example";

  // A subcommand comes after the command's arguments, whose values --help does not look at.
  command.insert(command.end(), page.arguments.begin(), page.arguments.end());
  for (const std::string& subcommand : page.subcommands) {
    if (std::ranges::count(skipped, subcommand) > 0) continue;
    command.push_back(subcommand);
    ExpectCompleteHelp(command, skipped);
    command.pop_back();
  }
}

}  // namespace gannet::test
