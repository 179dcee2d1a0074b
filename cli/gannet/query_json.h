#pragma once

#include <array>
#include <charconv>
#include <span>

#include "base/json.h"
#include "gannet/array.h"
#include "gannet/types.h"

// Arrays as `gannet query` prints them.
namespace gannet::cli {

using internal::Json;

// A float with its own shortest digits: 0.1, where widening it would print 0.10000000149.
// JSON has no NaN, so a missing number prints as null.
inline Json JsonValue(float value) {
  std::array<char, 32> text{};
  double shortest = 0;
  std::from_chars(text.begin(), std::to_chars(text.begin(), text.end(), value).ptr, shortest);
  return shortest;
}

template <class T>
Json JsonValue(const T& value) {
  return value;
}

template <class Range>
Json JsonList(const Range& values) {
  Json list = Json::array();
  for (const auto& value : values) list.push_back(JsonValue(value));
  return list;
}

inline Json Ragged(const Json& flat, std::span<const int64_t> offsets) {
  Json rows = Json::array();
  for (size_t row = 0; row + 1 < offsets.size(); ++row) {
    rows.push_back(Json::array_t(flat.begin() + offsets[row], flat.begin() + offsets[row + 1]));
  }
  return rows;
}

inline Json Rectangular(const Json& flat, int64_t width) {
  Array<int64_t> offsets;
  for (int64_t at = 0; at <= std::ssize(flat); at += width) offsets.push_back(at);
  return Ragged(flat, offsets);
}

// The times that stand for "no time" print as null.
inline Json JsonTimes(std::span<const Time> times) {
  Json list = Json::array();
  for (const Time time : times) {
    list.push_back(time == kAlways || time == kNever ? Json() : Json(time));
  }
  return list;
}

// Entry `number` of the names of types or classes, or null if there is none.
inline Json NameOrNull(const std::vector<std::string>& names, int64_t number) {
  return number >= 0 && number < std::ssize(names) ? Json(names[number]) : Json();
}

}  // namespace gannet::cli
