#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>

#include "bindings/spans.h"
#include "statistical/parallel.h"
#include "statistical/translation/decipher.h"
#include "statistical/translation/search.h"
#include "statistical/translation/spelling.h"

namespace py = pybind11;

namespace anchorkit {
namespace {

using namespace statistical;
using Rows = std::pair<py::array, py::array>;  // Ids and offsets.

constexpr float kLargestScore = 1e9f;  // So that no sum of scores overflows.

Sentences to_rows(const Rows& rows, int32_t lowest = 0, int64_t end = INT32_MAX) {
  const Sentences result = to_sentences(rows.first, rows.second);
  require(std::all_of(result.words.begin(), result.words.end(),
                      [&](int32_t id) { return id >= lowest && id < end; }),
          "an id is out of range");
  return result;
}

const float* checked_scores(const py::array& array, size_t size, const std::string& name) {
  const float* const data = checked<const float>(array, size, name);
  require(std::all_of(data, data + size, [](float x) { return std::abs(x) < kLargestScore; }),
          name + " must be finite");
  return data;
}

// Where each of `groups` runs of `items` begins, and then the end.
const int64_t* checked_starts(const py::array& array, size_t groups, size_t items) {
  const int64_t* const starts = checked_indices(array, groups + 1, items + 1, "starts");
  require(std::is_sorted(starts, starts + groups + 1), "starts must rise");
  return starts;
}

WordPairs to_pairs(const py::array& left, const py::array& right, size_t words) {
  const size_t size = left.size();
  return {checked_indices(left, size, words, "left"), checked_indices(right, size, words, "right"),
          nullptr, size};
}

void exchange(const py::array& left, const py::array& right, const py::array& counts,
              const py::array& classes, int fixed, int class_count, int passes) {
  const size_t words = classes.size();
  require(0 <= fixed && fixed < class_count, "some class must be free");
  WordPairs pairs = to_pairs(left, right, words);
  pairs.counts = checked_indices(counts, pairs.size, INT32_MAX, "counts");
  checked_indices(classes, words, class_count, "classes");
  int64_t* const moving = checked<int64_t>(classes, words, "classes");
  const py::gil_scoped_release released;
  exchange_words(pairs, moving, words, fixed, class_count, passes);
}

Bigrams make_bigrams(const py::array& left, const py::array& right, const py::array& seen,
                     const py::array& classes, const py::array& backoffs, const py::array& shares,
                     const py::array& transitions) {
  const size_t size = classes.size(), class_count = py::len(transitions);
  require(size > 0, "there must be a word");
  const WordPairs pairs = to_pairs(left, right, size);
  const float* const extra = checked_scores(seen, pairs.size, "seen");
  NgramTable<float> table(2 * pairs.size);  // Most look-ups miss, which is quicker with room.
  for (size_t n = 0; n < pairs.size; ++n) table.insert(pairs.left[n], pairs.right[n], extra[n]);

  const int64_t* const word_class = checked_indices(classes, size, class_count, "classes");
  const float* const backoff = checked_scores(backoffs, size, "backoffs");
  const float* const share = checked_scores(shares, size, "shares");
  std::vector<Bigrams::Word> words;
  for (size_t n = 0; n < size; ++n) words.push_back({int(word_class[n]), backoff[n], share[n]});
  const size_t cells = class_count * class_count;
  const float* const matrix = checked_scores(transitions, cells, "transitions");
  return {std::move(words), {matrix, matrix + cells}, class_count, std::move(table)};
}

py::tuple expect(const Bigrams& bigrams, const Rows& text, const py::array& starts,
                 const py::array& first, const py::array& last, const py::array& weights,
                 const py::array& swaps, int threads) {
  require(threads > 0 && swaps.size() > 0, "there must be a thread and a word");
  const size_t words = swaps.size(), readings = first.size();
  const Sentences sentences = to_rows(text, 1, words);
  const Channel channel{checked_starts(starts, words, readings),
                        checked_indices(first, readings, bigrams.size(), "first"),
                        checked_indices(last, readings, bigrams.size(), "last"),
                        checked_scores(weights, readings, "weights"),
                        readings,
                        checked_scores(swaps, words, "swaps")};
  std::vector<double> counts(readings);
  const double likelihood = without_gil(
      [&] { return expect_readings(bigrams, channel, sentences, threads, counts.data()); });
  return py::make_tuple(owning(std::move(counts)), likelihood);
}

py::array likeness_of_rows(const Rows& first, const Rows& second) {
  const Sentences a = to_rows(first), b = to_rows(second);
  require(a.size() == b.size(), "the two must have as many rows");
  std::vector<float> result;
  for (size_t n = 0; n < a.size(); ++n) result.push_back(likeness(a[n], b[n]));
  return owning(std::move(result));
}

py::tuple likest(const Rows& query_rows, const Rows& word_rows, float lowest, int keep,
                 int threads) {
  require(keep > 0, "keep must be 1 or more");
  const Sentences queries = to_rows(query_rows), words = to_rows(word_rows);
  std::vector<int64_t> found(queries.size() * keep);
  std::vector<float> scores(found.size());
  without_gil(
      [&] { likest_words(queries, words, lowest, keep, threads, found.data(), scores.data()); });
  return py::make_tuple(owning(std::move(found)), owning(std::move(scores)));
}

Fluency make_fluency(const LanguageModel& word_model, const LanguageModel& class_model,
                     std::vector<int32_t> classes, const py::array& weights) {
  const float* const weight = checked_scores(weights, 2, "weights");
  return {word_model, class_model, std::move(classes), {weight[0], weight[1]}};
}

struct OwningTable {
  Rows targets;
  PhraseTable table;
};

OwningTable* make_table(const Rows& source_rows, const py::array& starts, const py::array& turns,
                        const Rows& target_rows, const py::array& scores, const Fluency& fluency,
                        size_t keep) {
  const Sentences sources = to_rows(source_rows), targets = to_rows(target_rows);
  const auto* const start = checked_starts(starts, sources.size(), targets.size());
  const float* const turn = checked_scores(turns, sources.size() * 2 * kTurnKinds, "turns");
  const float* const score = checked_scores(scores, targets.size(), "scores");
  const auto build = [&] {
    return PhraseTable(sources, start, turn, targets, score, fluency, keep);
  };
  return new OwningTable{target_rows, without_gil(build)};
}

// For each derivation its sentence, its scores and where its steps begin; then all the steps.
py::tuple translate(const OwningTable& table, const OwningTable& extra, const Fluency& fluency,
                    const Rows& text, const py::array& keys, const py::array& walls,
                    const py::array& weights, size_t beam, int reach, size_t count, int threads) {
  require(beam > 0 && count > 0 && threads > 0, "beam, count and threads must be 1 or more");
  require(reach >= 0 && reach <= kWindow, "reach must be 0 to " + std::to_string(kWindow));
  const Sentences sentences = to_rows(text);
  const int32_t* const key = checked<const int32_t>(keys, sentences.words.size(), "keys");
  const bool* const wall = checked<const bool>(walls, sentences.words.size(), "walls");
  const float* const weight = checked_scores(weights, 2, "weights");
  std::vector<std::vector<Derivation>> found(sentences.size());
  without_gil([&] {
    for_ranges(sentences.size(), 16, threads, [&](size_t begin, size_t end, int) {
      Search search(table.table, extra.table, fluency, {beam, reach, weight[0], weight[1]});
      for (size_t n = begin; n < end; ++n) {
        const int64_t first = sentences.offsets[n];
        found[n] = search.translate({sentences[n], key + first, wall + first}, count);
      }
    });
  });

  std::vector<int64_t> owners, offsets{0}, steps;
  std::vector<double> scores;
  for (size_t n = 0; n < found.size(); ++n) {
    for (const Derivation& derivation : found[n]) {
      owners.push_back(n);
      scores.insert(scores.end(), derivation.scores.begin(), derivation.scores.end());
      for (const auto& [entry, start, stop] : derivation.steps) {
        steps.insert(steps.end(), {entry, start, stop});
      }
      offsets.push_back(steps.size() / 3);
    }
  }
  return py::make_tuple(owning(std::move(owners)), owning(std::move(scores)),
                        owning(std::move(offsets)), owning(std::move(steps)));
}

}  // namespace

void bind_translation(py::module_& module) {
  module.def("exchange_words", exchange);
  module.def("likeness", likeness_of_rows);
  module.def("likest_words", likest);
  module.def("translate", translate);
  py::class_<Bigrams>(module, "Bigrams")
      .def(py::init(&make_bigrams))
      .def("expect", expect)
      .def("probability", py::vectorize([](const Bigrams* bigrams, size_t a, size_t b) {
             require(a < bigrams->size() && b < bigrams->size(), "an id is out of range");
             return (*bigrams)(a, b);
           }));
  py::class_<Fluency>(module, "Fluency")
      .def(py::init(&make_fluency), py::keep_alive<1, 2>(), py::keep_alive<1, 3>());
  py::class_<OwningTable>(module, "PhraseTable").def(py::init(&make_table));
}

}  // namespace anchorkit
