// The training ops, for anchorkit/kernels/cpu/.
#include <pybind11/stl.h>

#include <climits>
#include <optional>

#include "bindings/buffers.h"
#include "cpu/training/ops.h"

namespace py = pybind11;

namespace anchorkit {
namespace {

using namespace cpu;

using Array = const py::array&;
using Optional = const std::optional<py::array>&;
using Where = const std::pair<std::string, int>&;  // An instruction set, and a number of threads.

template <class Op>
void run(Where where, const Op& op) {
  const Isa isa = isa_named(where.first);
  const py::gil_scoped_release release;
  Team::run(where.second, [&](Team& team) { op(Machine{isa, team}); });
}

// NumPy has no bf16, so it comes as uint16.
Grid grid(Array array) {
  const bool bf16 = py::isinstance<py::array_t<uint16_t>>(array);
  require(bf16 || py::isinstance<py::array_t<float>>(array), "a matrix must be fp32 or bf16");
  require(array.ndim() == 2 && std::max(array.shape(0), array.shape(1)) < INT_MAX / 8,
          "a matrix must have two dimensions, of a usual size");
  require(array.strides(0) >= 0 &&
              (array.strides(1) == array.itemsize() || array.shape(1) == 1 || !array.size()),
          "a matrix's rows must be contiguous");
  return {bf16 ? Format::bf16 : Format::fp32, int(array.shape(0)), int(array.shape(1)),
          size_t(array.strides(0)), static_cast<char*>(const_cast<void*>(array.data()))};
}

Grid grid(Array array, int rows, int columns) {
  const Grid result = grid(array);
  require(result.rows == rows && result.columns == columns, "the matrices' shapes don't match");
  return result;
}

Grid grid_like(Array array, const Grid& other) { return grid(array, other.rows, other.columns); }

// A transposed view is read where it lies.
Factor factor(Array array) {
  const bool by_columns = array.ndim() == 2 && array.strides(0) == array.itemsize();
  return {grid(by_columns ? py::array(array.attr("T")) : array), by_columns};
}

void bound_multiply(Where where, bool bf16, Array left, Array right, Optional bias, Array output,
                    Optional sums) {
  const Factor a = factor(left), b = factor(right);
  require(depth(a) == depth(b) && depth(a) > 0, "the factors' shapes don't match");
  require(!sums || a.by_columns, "sums need a transposed left factor");
  const Grid out = grid(output, lines(a), round_up(lines(b), kColumnUnit));
  const float* const shift = bias ? checked<const float>(*bias, lines(b), "bias") : nullptr;
  float* const totals = sums ? checked<float>(*sums, lines(a), "sums") : nullptr;
  const Format format = bf16 ? Format::bf16 : Format::fp32;
  run(where, [&](const Machine& m) { multiply(m, format, a, b, shift, out, totals); });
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
  const auto read = [&](Array array, const Grid& rows) {
    const int64_t* const offsets = checked_indices(array, size, rows.rows + 1, "offsets");
    bool usual = offsets[0] == 0;
    for (size_t n = 1; n < size; ++n) usual &= uint64_t(offsets[n] - offsets[n - 1]) <= kMaxLength;
    require(usual, "offsets must rise from 0, by at most " + std::to_string(kMaxLength));
    return offsets;
  };
  return {int(size - 1), heads, read(query_offsets, query), read(key_offsets, key_value), causal};
}

void bound_attend(Where where, Layout layout, Array query, Array key_value, Array output) {
  const Grid q = grid(query), kv = grid(key_value), out = grid_like(output, q);
  const Sentences sentences = read_sentences(layout, q, kv);
  run(where, [&](const Machine& m) { attend(m, sentences, q, kv, out); });
}

void bound_attend_backward(Where where, Layout layout, Array query, Array key_value, Array gradient,
                           Array query_gradient, Array key_value_gradient) {
  const Grid q = grid(query), kv = grid(key_value), incoming = grid_like(gradient, q);
  const Grid dq = grid_like(query_gradient, q), dkv = grid_like(key_value_gradient, kv);
  const Sentences sentences = read_sentences(layout, q, kv);
  run(where, [&](const Machine& m) { attend_backward(m, sentences, q, kv, incoming, dq, dkv); });
}

void bound_cross_entropy(Where where, Array logits, Array labels, float smoothing, Array losses,
                         Array log_sums) {
  const Grid x = grid(logits);
  const int64_t* const ids = checked_indices(labels, x.rows, x.columns, "labels");
  float* const each = checked<float>(losses, x.rows, "losses");
  float* const sums = checked<float>(log_sums, x.rows, "log_sums");
  run(where, [&](const Machine& m) { cross_entropy(m, x, ids, smoothing, each, sums); });
}

void bound_cross_entropy_backward(Where where, Array logits, Array labels, float smoothing,
                                  Array log_sums, float scale) {
  const Grid x = grid(logits);
  const int64_t* const ids = checked_indices(labels, x.rows, x.columns, "labels");
  const float* const sums = checked<const float>(log_sums, x.rows, "log_sums");
  run(where, [&](const Machine& m) { cross_entropy_backward(m, x, ids, smoothing, sums, scale); });
}

void bound_dropout(Where where, Array input, Optional residual, float rate, uint64_t seed,
                   Array output) {
  require(rate >= 0 && rate <= 1, "the rate must be from 0 to 1");
  const Grid x = grid(input), out = grid_like(output, x);
  const Grid base = residual ? grid_like(*residual, x) : Grid{};
  run(where, [&](const Machine& m) { dropout(m, x, base, rate, seed, out); });
}

}  // namespace

void bind_training(py::module_& module) {
  module.attr("COLUMN_UNIT") = kColumnUnit;
  module.def("multiply", bound_multiply);
  module.def("attend", bound_attend);
  module.def("attend_backward", bound_attend_backward);
  module.def("cross_entropy", bound_cross_entropy);
  module.def("cross_entropy_backward", bound_cross_entropy_backward);
  module.def("dropout", bound_dropout);
}

}  // namespace anchorkit
