#include "cpu/anchor.h"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "bindings/anchor_job.h"

namespace py = pybind11;

namespace anchorkit {
namespace {

// A row of int64 for each struct, so that torch can move the table between devices.
template <class T>
py::array_t<int64_t> as_array(const std::vector<T>& items) {
  return py::array_t<int64_t>({items.size(), sizeof(T) / sizeof(int64_t)},
                              reinterpret_cast<const int64_t*>(items.data()));
}

}  // namespace

void bind_anchor(py::module_& module) {
  using namespace anchor;
  using Texts = const std::vector<std::string>&;
  module.def("anchor_pieces", [](Texts spellings, const std::vector<bool>& starts_word) {
    return as_array(make_pieces(spellings, starts_word));
  });
  module.def("anchor_slots", [](Texts keys, const std::vector<int>& sizes, Texts prefixes) {
    return as_array(make_slots(keys, sizes, prefixes));
  });
  module.def(
      "anchor",
      [](TableArguments table, RowsArguments rows, NoiseArguments noise, OutputArguments output) {
        run_on_cpu(make_job(table, rows, noise, output));
      },
      py::call_guard<py::gil_scoped_release>());
}

}  // namespace anchorkit
