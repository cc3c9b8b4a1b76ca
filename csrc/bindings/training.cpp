// The training ops, for anchorkit/kernels/cpu/. Outputs come last, and are written in place.
#include <pybind11/stl.h>

#include <optional>

#include "bindings/tensors.h"
#include "cpu/training/sublayer.h"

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

void require_rate(float rate) { require(rate >= 0 && rate <= 1, "the rate must be from 0 to 1"); }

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
  run(where,
      [&](const Machine& m) { linear_backward(m, gradient, x, weight, for_x, for_weight, sums); });
}

// Query offsets, key offsets, heads, and whether attention is causal.
using Layout = std::tuple<py::array, py::array, int, bool>;

Sentences read_sentences(const Layout& layout, const Grid& query, const Grid& key_value) {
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

void bound_attend(Where where, const Layout& layout, Grid query, Grid key_value, Grid output) {
  const Sentences sentences = read_sentences(layout, query, key_value);
  require_like(output, query);
  run(where, [&](const Machine& m) { attend(m, sentences, query, key_value, output); });
}

void bound_attend_backward(Where where, const Layout& layout, Grid query, Grid key_value,
                           Grid gradient, Grid for_query, Grid for_key_value) {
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
  run(where,
      [&](const Machine& m) { cross_entropy_backward(m, logits, ids, smoothing, sums, scale); });
}

void bound_dropout(Where where, Grid x, std::optional<Grid> residual, float rate, uint64_t seed,
                   Grid output) {
  require_rate(rate);
  require_like(residual.value_or(x), x);
  require_like(output, x);
  const Grid base = residual.value_or(Grid{});
  run(where, [&](const Machine& m) { dropout(m, x, base, rate, seed, output); });
}

using ParameterList = std::array<Grid, 6>;
// Parameters, any attention's layout, any keys and values, dropout's rate and seed, and `saved`.
using Job =
    std::tuple<ParameterList, std::optional<Layout>, std::optional<Grid>, float, uint64_t, Grid>;

Parameters read_parameters(const ParameterList& list, int width, int projected, Mix mix) {
  const auto& [gain, shift, first, first_bias, second, second_bias] = list;
  require_shape(first, projected, width);
  require_shape(second, width, mix == Mix::relu ? projected : width);
  return {
      floats(gain, width),       floats(shift, width), first, floats(first_bias, projected), second,
      floats(second_bias, width)};
}

Sublayer read_sublayer(const Job& job, const Grid& x) {
  const auto& [list, layout, key_value, rate, seed, saved] = job;
  const Mix mix = !layout ? Mix::relu : key_value ? Mix::cross_attention : Mix::self_attention;
  const int width = x.columns, projected = !layout ? list[2].rows : key_value ? width : 3 * width;
  require(x.format == Format::fp32 && x.rows > 0, "a sublayer needs rows of fp32");
  require(width > 0 && projected > 0 && width % kColumnUnit == 0 && projected % kColumnUnit == 0,
          "a sublayer's widths must be multiples of 32");
  require_shape(saved, x.rows, width + projected + (layout ? width : 0));
  require_rate(rate);
  const Grid keys = key_value.value_or(columns_of(saved, 0, 2 * width));  // Only its shape counts.
  const Sentences sentences = layout ? read_sentences(*layout, x, keys) : Sentences{};
  return {read_parameters(list, width, projected, mix),
          mix,
          sentences,
          key_value.value_or(Grid{}),
          rate,
          seed,
          saved};
}

void bound_sublayer(Where where, const Job& job, Grid x, Grid output) {
  const Sublayer s = read_sublayer(job, x);
  require_like(output, x);
  run(where, [&](const Machine& m) { sublayer(m, s, x, output); });
}

void bound_sublayer_backward(Where where, const Job& job, Grid x, Grid gradient, Grid for_x,
                             std::optional<Grid> for_key_value, const ParameterList& list) {
  const Sublayer s = read_sublayer(job, x);
  const Parameters gradients = read_parameters(list, x.columns, s.parameters.first.rows, s.mix);
  const Grid for_keys = for_key_value.value_or(Grid{});
  require_like(gradient, x);
  require_like(for_x, x);
  require_like(for_keys, s.key_value);
  run(where,
      [&](const Machine& m) { sublayer_backward(m, s, x, gradient, for_x, gradients, for_keys); });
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
  module.def("sublayer", bound_sublayer);
  module.def("sublayer_backward", bound_sublayer_backward);
}

}  // namespace anchorkit
