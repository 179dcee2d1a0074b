#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "gannet/graph.h"

// Between Python's values and Gannet's. The package's Python code checks shapes and types, and
// turns the dictionaries made here into its result classes.
namespace gannet::python {

namespace py = pybind11;
using py::literals::operator""_a;

template <class T>
using Input = py::array_t<T, py::array::c_style>;

using Key = std::tuple<uint64_t, uint64_t, uint32_t>;
using TypeKeys = std::vector<TypeKey>;
// Edge types, times and excluded pairs.
using Filter = std::tuple<TypeKeys, Input<int64_t>, Input<int64_t>>;
using PageRank = std::pair<double, double>;

// `As` is T, or a struct of Ts such as NodePair. This runs without the GIL, so it must not call
// nbytes(), which takes a reference to the array's dtype.
template <class As, class T>
std::span<const As> View(const Input<T>& array) {
  return {reinterpret_cast<const As*>(array.data()), array.size() * sizeof(T) / sizeof(As)};
}

inline RandomKey ToKey(const Key& key) { return std::make_from_tuple<RandomKey>(key); }

inline EdgeFilter ToFilter(const Filter& filter) {
  const auto& [types, times, excluded] = filter;
  return {types, View<Time>(times), View<NodePair>(excluded)};
}

// Calls `work` without the GIL, so it must touch no Python object's reference count.
template <class Work>
auto Released(const Work& work) {
  const py::gil_scoped_release release;
  return work();
}

// A flat NumPy array that takes over the buffer.
template <class As, class T>
py::array OwnAs(Array<T>& array) {
  auto owner = std::make_unique<Array<T>>(std::move(array));
  const py::capsule base(owner.get(), [](void* old) { delete static_cast<Array<T>*>(old); });
  const Array<T>& kept = *owner.release();
  return py::array_t<As>(static_cast<py::ssize_t>(kept.size() * sizeof(T) / sizeof(As)),
                         reinterpret_cast<const As*>(kept.data()), base);
}

template <class T>
py::array Own(Array<T>& array) {
  return OwnAs<T>(array);
}

// None for a column that was not asked for.
template <class T>
py::object OwnIf(bool wanted, Array<T>& array) {
  return wanted ? py::object(Own(array)) : py::none();
}

py::dict ToPython(SparseRows& rows);
// Bytes that are not UTF-8 become lone surrogates, as in Python's file names.
py::list ToPython(const std::vector<std::string>& texts);
Strategy ToStrategy(const std::string& name);
DType ToDType(const std::string& name);
// Writes to the process's standard error, since a log is called on threads that lack the GIL.
Log ToLog(bool quiet);

void BindGraph(py::module_& module);
void BindBatches(py::module_& module);
void BindBuilder(py::module_& module);
void BindLabels(py::module_& module);

}  // namespace gannet::python
