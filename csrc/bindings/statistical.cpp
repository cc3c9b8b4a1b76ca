// Each tool has a file statistical_*.cpp, whose bind function is declared and called here.
#include <pybind11/pybind11.h>

namespace anchorkit {}  // namespace anchorkit

PYBIND11_MODULE(_statistical, module) {
  module.doc() = "The inner loops of anchorkit's statistical tools";
}
