#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <string>
#include <variant>
#include <vector>

#include "gannet/types.h"

namespace gannet {

// A type's name, as Graph::NodeType and Graph::EdgeType take it, or its number.
using TypeKey = std::variant<std::string, TypeId>;

// Types of nodes or edges, by number or by name: {0, 2}, {"acted", "directed"}, or a vector of
// either. A query looks the names up in its graph.
//
// It is also a vector of numbers, in which a name holds its place with a number that no type has.
// So a copy of the vector alone is refused by every query, and never means other types.
class TypeList : public std::vector<TypeId> {
 public:
  TypeList() = default;
  TypeList(std::initializer_list<TypeId> types) : std::vector<TypeId>(types) {}
  // A template, or Clang could not choose between the two lists for `types = {}`.
  template <class = void>
  TypeList(std::initializer_list<TypeKey> types) {
    for (const TypeKey& type : types) Add(type);
  }
  template <std::convertible_to<TypeKey> Key>
  TypeList(const std::vector<Key>& types) {  // NOLINT(google-explicit-constructor)
    for (const Key& type : types) Add(type);
  }
  template <std::input_iterator Iterator>
  TypeList(Iterator first, Iterator last) : std::vector<TypeId>(first, last) {}

  void Add(const TypeKey& type) {
    if (const auto* name = std::get_if<std::string>(&type)) {
      push_back(kFirstName + static_cast<TypeId>(names_.size()));
      names_.push_back(*name);
    } else {
      push_back(std::get<TypeId>(type));
    }
  }

  // Null if the entry at `index` is a number.
  const std::string* NameAt(size_t index) const {
    const auto place = static_cast<size_t>(int64_t{at(index)} - kFirstName);
    return place < names_.size() ? &names_[place] : nullptr;
  }

  // A template, so that a comparison with a plain vector is still the vector's.
  bool operator==(const std::same_as<TypeList> auto& other) const {
    return static_cast<const std::vector<TypeId>&>(*this) ==
               static_cast<const std::vector<TypeId>&>(other) &&
           (empty() || names_ == other.names_);
  }

 private:
  static constexpr TypeId kFirstName = std::numeric_limits<TypeId>::min();

  std::vector<std::string> names_;
};

}  // namespace gannet
