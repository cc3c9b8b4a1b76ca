// Takes PyTorch's tensors as Grids, through their Python attributes and so without its headers.
// An update passes hundreds, and making a NumPy view of each would take several times as long.
#pragma once

#include <climits>

#include "bindings/buffers.h"
#include "cpu/training/kernels.h"

namespace anchorkit {

// An fp32 or bf16 matrix whose rows are contiguous. A vector counts as one row.
inline cpu::Grid read_grid(pybind11::handle tensor) {
  namespace py = pybind11;
  const auto name = [](const char* text) { return py::handle(PyUnicode_InternFromString(text)); };
  static const py::handle is_cpu = name("is_cpu"), dtype = name("dtype"), shape = name("shape"),
                          stride = name("stride"), data_ptr = name("data_ptr");
  const auto torch_dtype = [](const char* text) {
    return py::object(py::module_::import("torch").attr(text)).release();
  };
  static const py::handle fp32 = torch_dtype("float32"), bf16 = torch_dtype("bfloat16");

  const py::object type = tensor.attr(dtype);
  require(tensor.attr(is_cpu).cast<bool>() && (type.is(fp32) || type.is(bf16)),
          "a tensor must be fp32 or bf16, and on the CPU");
  const py::tuple sizes = tensor.attr(shape), steps = tensor.attr(stride)();
  const size_t last = sizes.size() - 1;
  require(last <= 1, "a tensor must be a vector or a matrix");
  const int64_t rows = last ? sizes[0].cast<int64_t>() : 1, columns = sizes[last].cast<int64_t>();
  char* const data = reinterpret_cast<char*>(tensor.attr(data_ptr)().cast<uintptr_t>());
  require(rows < INT_MAX / 8 && columns < INT_MAX / 8, "a tensor is too large");
  require(rows * columns == 0 || (data && (columns == 1 || steps[last].cast<int64_t>() == 1)),
          "a tensor's rows must be contiguous");
  const cpu::Format format = type.is(bf16) ? cpu::Format::bf16 : cpu::Format::fp32;
  return {format, int(rows), int(columns), bytes_of(format, steps[0].cast<size_t>()), data};
}

}  // namespace anchorkit

template <>
struct pybind11::detail::type_caster<anchorkit::cpu::Grid> {
  PYBIND11_TYPE_CASTER(anchorkit::cpu::Grid, const_name("Tensor"));

  bool load(handle tensor, bool) {
    value = anchorkit::read_grid(tensor);
    return true;
  }
};
