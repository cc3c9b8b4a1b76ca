#include <pybind11/pybind11.h>

namespace anchorkit {
void bind_anchor(pybind11::module_& module);
void bind_decoder(pybind11::module_& module);
void bind_training(pybind11::module_& module);
}  // namespace anchorkit

PYBIND11_MODULE(_cpu, module) {
  module.doc() = "anchorkit's CPU kernels";
  anchorkit::bind_anchor(module);
  anchorkit::bind_decoder(module);
  anchorkit::bind_training(module);
}
