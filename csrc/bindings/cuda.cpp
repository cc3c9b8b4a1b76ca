#include <pybind11/pybind11.h>

#include "bindings/anchor_job.h"
#include "cuda/anchor.h"

PYBIND11_MODULE(_cuda, module) {
  using namespace anchorkit::anchor;
  module.doc() = "anchorkit's CUDA kernels";
  module.def("anchor", [](TableArguments table, RowsArguments rows, NoiseArguments noise,
                          OutputArguments output, int device, uintptr_t stream) {
    run_on_gpu(make_job(table, rows, noise, output), device, stream);
  });
}
