#include "datasets/label_rules.h"
#include "python/src/convert.h"

namespace gannet::python {
namespace {

internal::LabelRules ToLabelRules(const py::kwargs& given) {
  return {.kind = internal::kLabelKindNames.Parse(given["kind"].cast<std::string>()),
          .missing = given["missing"].cast<std::optional<std::vector<std::string>>>(),
          .spellings = internal::kSpellingsNames.Parse(given["spellings"].cast<std::string>()),
          .decimal = internal::Decimal::kPoint};
}

// Takes the different labels and how often each occurs. Gives the classes, or None for numbers,
// and for each label its class or its number.
py::tuple ReadLabels(const std::vector<std::string>& labels, const Input<int64_t>& counts,
                     const py::kwargs& given) {
  internal::WordCounts first;
  for (size_t i = 0; i < labels.size() && first.size() <= internal::kMaxClasses; ++i) {
    first[labels[i]] += counts.at(i);
  }
  const internal::LabelReading reading =
      internal::ReadLabels(std::move(first), ToLabelRules(given));
  if (reading.numbers) {
    Array<double> numbers;
    for (const std::string& label : labels) numbers.push_back(reading.NumberOf(label));
    return py::make_tuple(py::none(), Own(numbers));
  }
  Array<int32_t> classes;
  for (const std::string& label : labels) {
    const auto found = reading.class_of.find(label);
    classes.push_back(found == reading.class_of.end() ? -1 : found->second);
  }
  return py::make_tuple(ToPython(reading.classes), Own(classes));
}

}  // namespace

void BindLabels(py::module_& module) { module.def("read_labels", &ReadLabels); }

}  // namespace gannet::python
