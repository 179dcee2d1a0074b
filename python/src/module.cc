#include <iostream>

#include "gannet/datasets.h"
#include "gannet/server.h"
#include "graph_engine/dtype.h"
#include "graph_engine/query/feature_writer.h"
#include "graph_engine/shard/request_checks.h"
#include "python/src/convert.h"

namespace gannet::python {
namespace {

using Path = std::filesystem::path;

py::str Decode(std::string_view text, const char* errors) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), errors);
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

void TranslateError(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const py::object types = py::module_::import("gannet._errors").attr("BY_CODE");
    py::set_error(types[py::int_(static_cast<int>(error.code()))],
                  Decode(error.what(), "backslashreplace"));
  }
}

void BindServer(py::module_& module) {
  py::class_<Server>(module, "Server", py::release_gil_before_calling_cpp_dtor())
      .def(py::init([](const Path& folder, const py::kwargs& given) {
        const ServerOptions options{.listen = given["listen"].cast<std::string>(),
                                    .shards = given["shards"].cast<std::vector<int>>(),
                                    .metrics = given["metrics"].cast<std::string>(),
                                    .tls_cert = given["tls_cert"].cast<Path>(),
                                    .tls_key = given["tls_key"].cast<Path>(),
                                    .tls_client_ca = given["tls_client_ca"].cast<Path>(),
                                    .token_file = given["token_file"].cast<Path>(),
                                    .insecure = given["insecure"].cast<bool>(),
                                    .threads = given["threads"].cast<int>(),
                                    .max_calls = given["max_calls"].cast<int>(),
                                    .log = ToLog(given["quiet"].cast<bool>()),
                                    .log_calls = given["log_calls"].cast<bool>()};
        return Released([&] { return Server(folder, options); });
      }))
      .def("reload", &Server::Reload, py::call_guard<py::gil_scoped_release>())
      .def("address", &Server::address)
      .def("metrics_address", &Server::metrics_address);
}

void Bind(py::module_& module) {
  py::register_local_exception_translator(TranslateError);
  BindGraph(module);
  BindBatches(module);
  BindBuilder(module);
  BindLabels(module);
  BindServer(module);
  module.attr("version") = GANNET_VERSION;
  module.def("fetch_dataset", [](const std::string& name, int shards, bool quiet) {
    return Released([&] { return FetchDataset(name, {shards, ToLog(quiet)}); });
  });
  module.def("verify_graph", &VerifyGraph, py::call_guard<py::gil_scoped_release>());
  module.def("dense_rows",
             [](const std::string& name, int64_t rows, int64_t width, const std::string& dtype) {
               Array<uint8_t> bytes(internal::DenseElements(rows, {.name = name, .width = width}) *
                                    internal::SizeOf(ToDType(dtype)));
               return Own(bytes);
             });
}

}  // namespace

py::dict ToPython(SparseRows& rows) {
  const std::string_view dtype = internal::kDTypeNames[rows.dtype];
  return py::dict("offsets"_a = Own(rows.offsets), "indices"_a = Own(rows.indices),
                  "values"_a = OwnAs<uint8_t>(rows.bytes).attr("view")(dtype));
}

py::list ToPython(const std::vector<std::string>& texts) {
  py::list list;
  for (const std::string& text : texts) list.append(Decode(text, "surrogateescape"));
  return list;
}

Strategy ToStrategy(const std::string& name) { return internal::kStrategyNames.Parse(name); }

DType ToDType(const std::string& name) { return internal::kDTypeNames.Parse(name); }

Log ToLog(bool quiet) {
  if (quiet) return {};
  return [](const std::string& line) { std::cerr << "gannet: " + line + '\n'; };
}

}  // namespace gannet::python

PYBIND11_MODULE(_core, module) { gannet::python::Bind(module); }  // NOLINT: pybind11's own code.
