// Word alignment. A text is (tokens, offsets), and a vocabulary is (frequencies, stems).
#include <pybind11/stl.h>

#include <algorithm>

#include "bindings/spans.h"
#include "statistical/words/passes.h"

namespace anchorkit {
namespace {

namespace py = pybind11;
using namespace statistical::words;
using statistical::owning;
using Arrays = std::pair<py::array, py::array>;

constexpr int64_t kMaxLength = 1 << 12;  // A pair's matrices grow with the square of this.
constexpr double kMaxCount = 1e12;

// Written so that NaN fails.
bool between(double value, double low, double high) { return value >= low && value <= high; }

template <class T>
const T* checked_between(const py::array& array, size_t size, double low, double high,
                         const std::string& name) {
  const T* const data = checked<const T>(array, size, name);
  require(std::all_of(data, data + size, [&](T value) { return between(value, low, high); }),
          name + " are out of range");
  return data;
}

Text as_text(const Arrays& arrays, size_t sentences, size_t words) {
  const size_t tokens = arrays.first.size();
  const Text text{checked_between<int32_t>(arrays.first, tokens, 0, words - 1., "tokens"),
                  checked_indices(arrays.second, sentences + 1, tokens + 1, "offsets")};
  bool fits = true;
  for (size_t n = 0; n < sentences; ++n) {
    fits &= between(text.offsets[n + 1] - text.offsets[n], 0, kMaxLength);
  }
  require(fits, "a sentence must have 0 to " + std::to_string(kMaxLength) + " words");
  return text;
}

Bitext as_bitext(const Arrays& source, const Arrays& target, size_t source_words,
                 size_t target_words) {
  require(source.second.size() > 0, "offsets are empty");
  const size_t size = source.second.size() - 1;
  return {as_text(source, size, source_words), as_text(target, size, target_words), size};
}

Vocabulary as_vocabulary(const Arrays& arrays) {
  const size_t size = arrays.first.size();
  const auto* frequencies =
      checked_between<int64_t>(arrays.first, size, 0, kMaxCount, "frequencies");
  const auto* stems = checked_between<int32_t>(arrays.second, size, 0, size - 1., "stems");
  return {{frequencies, frequencies + size}, {stems, stems + size}};
}

std::vector<PairCount> as_counts(const py::array& array, size_t source_words, size_t target_words) {
  const PairCount* const data = checked<const PairCount>(array, array.size(), "counts");
  std::vector<PairCount> counts(data, data + array.size());
  bool inside = true;
  for (PairCount& entry : counts) {
    inside &= between(entry.source, 0, source_words - 1.) &&
              between(entry.target, 0, target_words - 1.) && between(entry.count, 0, kMaxCount);
    if (inside) entry.count = rounded(entry.count);
  }
  require(inside, "a count or its word is out of range");
  return counts;
}

// Runs `work` without the GIL.
template <class Work>
auto released(int threads, const Work& work) {
  require(threads >= 1, "threads must be 1 or more");
  return statistical::without_gil(work);
}

py::array count_cooccurrences(const Arrays& source, const Arrays& target,
                              const Arrays& source_words, const Arrays& target_words,
                              double min_share, int threads) {
  const Vocabulary from = as_vocabulary(source_words), to = as_vocabulary(target_words);
  const Bitext bitext = as_bitext(source, target, from.stems.size(), to.stems.size());
  return owning(
      released(threads, [&] { return cooccurrences(bitext, from, to, min_share, threads); }));
}

Model make_model(const Arrays& source_words, const Arrays& target_words, const py::array& counts,
                 const py::array& prior, const std::optional<std::array<Jumps, 2>>& jumps,
                 double word_smoothing, double stem_smoothing, float unlinked_rate) {
  const Vocabulary from = as_vocabulary(source_words), to = as_vocabulary(target_words);
  require(between(word_smoothing, 1e-3, 1e6) && between(stem_smoothing, 1e-3, 1e6),
          "smoothing is out of range");
  require(between(unlinked_rate, 1e-3, 0.999), "unlinked_rate is out of range");
  for (int direction = 0; jumps && direction < 2; ++direction) {
    const Jumps& weights = (*jumps)[direction];
    for (float weight : weights) {
      require(between(weight, std::max(weights.back(), 1e-7f), 1),
              "a jump's weight is out of range");
    }
  }
  const auto read = [&](const py::array& array) {
    return as_counts(array, from.stems.size(), to.stems.size());
  };
  return {Lexicon(from, to, read(counts), read(prior), {word_smoothing, stem_smoothing}), jumps,
          unlinked_rate};
}

Bitext bitext_for(const Model& model, const Arrays& source, const Arrays& target) {
  return as_bitext(source, target, model.lexicon.source_words(), model.lexicon.target_words());
}

py::tuple expected_counts(const Model& model, const Arrays& source, const Arrays& target,
                          int threads) {
  const Bitext bitext = bitext_for(model, source, target);
  auto sums = released(threads, [&] { return expect(bitext, model, threads); });
  const auto& [forward, reverse] = sums.jumps;
  return py::make_tuple(owning(std::move(sums.pairs)), py::make_tuple(forward.taken, reverse.taken),
                        py::make_tuple(forward.offered, reverse.offered));
}

py::array links(const Model& model, const Arrays& source, const Arrays& target, int method,
                float threshold, int threads) {
  require(between(method, 0, int(Method::kReverse)), "there is no such method");
  const Bitext bitext = bitext_for(model, source, target);
  return owning(released(
      threads, [&] { return find_links(bitext, model, Method(method), threshold, threads); }));
}

}  // namespace

void bind_word_alignment(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(PairCount, source, target, count);
  PYBIND11_NUMPY_DTYPE(Link, source, target);
  module.def("count_cooccurrences", count_cooccurrences);
  py::class_<Model>(module, "WordAlignmentModel")
      .def(py::init(&make_model))
      .def("expected_counts", expected_counts)
      .def("links", links);
}

}  // namespace anchorkit
