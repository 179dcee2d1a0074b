#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/fail.h"

namespace gannet::internal {

// What an import understood, in the order in which it is printed.
struct Summary {
  struct Line {
    std::string topic;
    std::string text;
  };

  template <class... Parts>
  void Say(std::string topic, const Parts&... parts) {
    lines.push_back({std::move(topic), Text(parts...)});
  }
  // Something that the user may want to act on.
  template <class... Parts>
  void Note(const Parts&... parts) {
    notes.push_back(Text(parts...));
  }

  std::vector<Line> lines;
  std::vector<std::string> notes;
  bool trainable = false;
};

// Such as "1 node" and "2 nodes".
inline std::string Counted(uint64_t count, const char* one, const char* many = nullptr) {
  if (count == 1) return Text("1 ", one);
  return many != nullptr ? Text(count, " ", many) : Text(count, " ", one, "s");
}

// Such as "part-0.csv and 2 more parts".
inline std::string NameOfParts(const std::string& first, size_t parts) {
  return parts > 1 ? Text(first, " and ", Counted(parts - 1, "more part")) : first;
}

}  // namespace gannet::internal
