// The training ops, for anchorkit/kernels/cpu/. Outputs come last, and are written in place.
#include <pybind11/stl.h>

#include <optional>

#include "bindings/tensors.h"
#include "cpu/training/ops.h"

namespace py = pybind11;

namespace anchorkit {
namespace {

using namespace cpu;

using Where = const std::pair<std::string, int>&;  // An instruction set, and a number of threads.

template <class Op>
void run(Where where, const Op& op) {
  const Isa isa = isa_named(where.first);
  const py::gil_scoped_release release;
  Team::run(where.second, [&](Team& team) { op(Machine{isa, team}); });
}

void require_shape(const Grid& grid, int rows, int columns) {
  require(grid.rows == rows && grid.columns == columns, "the tensors' shapes don't match");
}

void require_like(const Grid& grid, const Grid& other) {
  require_shape(grid, other.rows, other.columns);
}

float* floats(const Grid& vector, int size) {
  require_shape(vector, 1, size);
  require(vector.format == Format::fp32, "a vector must be fp32");
  return reinterpret_cast<float*>(vector.data);
}

// The output's format is the precision. Outputs have their columns padded to kColumnUnit.
void bound_linear(Where where, Grid x, Grid weight, Grid bias, Grid output) {
  require(x.columns > 0, "a linear layer needs an input");
  require_shape(weight, weight.rows, x.columns);
  require_shape(output, x.rows, round_up(weight.rows, kColumnUnit));
  const float* const shift = floats(bias, weight.rows);
  run(where, [&](const Machine& m) {
    multiply(m, output.format, {x, false}, {weight, false}, shift, output, nullptr);
  });
}

void bound_linear_backward(Where where, Grid gradient, Grid x, Grid weight, Grid for_x,
                           Grid for_weight, Grid for_bias) {
  require(gradient.rows > 0 && gradient.columns > 0, "a linear layer needs a gradient");
  require_shape(weight, weight.rows, x.columns);
  require_shape(gradient, x.rows, weight.rows);
  require_shape(for_x, x.rows, round_up(x.columns, kColumnUnit));
  require_shape(for_weight, weight.rows, for_x.columns);
  float* const sums = floats(for_bias, weight.rows);
  run(where, [&](const Machine& m) {
    multiply(m, gradient.format, {gradient, true}, {x, true}, nullptr, for_weight, sums);
    multiply(m, gradient.format, {gradient, false}, {weight, true}, nullptr, for_x, nullptr);
  });
}

// Query offsets, key offsets, heads, and whether attention is causal.
using Layout = const std::tuple<py::array, py::array, int, bool>&;

Sentences read_sentences(Layout layout, const Grid& query, const Grid& key_value) {
  const auto& [query_offsets, key_offsets, heads, causal] = layout;
  const size_t size = query_offsets.size();
  require(size > 0 && size_t(key_offsets.size()) == size, "both sides need the same sentences");
  require(heads > 0 && query.columns % (heads * int64_t{kAttentionPadding}) == 0 &&
              key_value.columns == 2 * query.columns,
          "queries, keys and values need the same heads, whose size is a multiple of 16");
  const auto read = [&](const py::array& array, const Grid& rows) {
    const int64_t* const offsets = checked_indices(array, size, rows.rows + 1, "offsets");
    bool usual = offsets[0] == 0;
    for (size_t n = 1; n < size; ++n) usual &= uint64_t(offsets[n] - offsets[n - 1]) <= kMaxLength;
    require(usual, "offsets must rise from 0, by at most " + std::to_string(kMaxLength));
    return offsets;
  };
  return {int(size - 1), heads, read(query_offsets, query), read(key_offsets, key_value), causal};
}

void bound_attend(Where where, Layout layout, Grid query, Grid key_value, Grid output) {
  const Sentences sentences = read_sentences(layout, query, key_value);
  require_like(output, query);
  run(where, [&](const Machine& m) { attend(m, sentences, query, key_value, output); });
}

void bound_attend_backward(Where where, Layout layout, Grid query, Grid key_value, Grid gradient,
                           Grid for_query, Grid for_key_value) {
  const Sentences sentences = read_sentences(layout, query, key_value);
  require_like(gradient, query);
  require_like(for_query, query);
  require_like(for_key_value, key_value);
  run(where, [&](const Machine& m) {
    attend_backward(m, sentences, query, key_value, gradient, for_query, for_key_value);
  });
}

void bound_cross_entropy(Where where, Grid logits, const py::array& labels, float smoothing,
                         Grid losses, Grid log_sums) {
  const int64_t* const ids = checked_indices(labels, logits.rows, logits.columns, "labels");
  float *const each = floats(losses, logits.rows), *const sums = floats(log_sums, logits.rows);
  run(where, [&](const Machine& m) { cross_entropy(m, logits, ids, smoothing, each, sums); });
}

void bound_cross_entropy_backward(Where where, const py::array& labels, float smoothing,
                                  Grid log_sums, float scale, Grid logits) {
  const int64_t* const ids = checked_indices(labels, logits.rows, logits.columns, "labels");
  const float* const sums = floats(log_sums, logits.rows);
  run(where, [&](const Machine& m) { cross_entropy_backward(m, logits, ids, smoothing, sums, scale); });
}

void bound_dropout(Where where, Grid x, std::optional<Grid> residual, float rate, uint64_t seed,
                   Grid output) {
  require(rate >= 0 && rate <= 1, "the rate must be from 0 to 1");
  require_like(residual.value_or(x), x);
  require_like(output, x);
  const Grid base = residual.value_or(Grid{});
  run(where, [&](const Machine& m) { dropout(m, x, base, rate, seed, output); });
}

}  // namespace

void bind_training(py::module_& module) {
  module.attr("COLUMN_UNIT") = kColumnUnit;
  module.def("linear", bound_linear);
  module.def("linear_backward", bound_linear_backward);
  module.def("attend", bound_attend);
  module.def("attend_backward", bound_attend_backward);
  module.def("cross_entropy", bound_cross_entropy);
  module.def("cross_entropy_backward", bound_cross_entropy_backward);
  module.def("dropout", bound_dropout);
}

}  // namespace anchorkit
