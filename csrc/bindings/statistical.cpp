// Each tool has a file statistical_*.cpp, whose bind function is declared and called here.
#include <pybind11/pybind11.h>

namespace anchorkit {
void bind_word_alignment(pybind11::module_& module);
void bind_language_model(pybind11::module_& module);
void bind_sentence_alignment(pybind11::module_& module);
void bind_translation(pybind11::module_& module);
}  // namespace anchorkit

PYBIND11_MODULE(_statistical, module) {
  module.doc() = "The inner loops of anchorkit's statistical tools";
  anchorkit::bind_word_alignment(module);
  anchorkit::bind_language_model(module);
  anchorkit::bind_sentence_alignment(module);
  anchorkit::bind_translation(module);
}
