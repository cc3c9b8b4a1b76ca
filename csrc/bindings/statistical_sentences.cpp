#include <pybind11/stl.h>

#include "bindings/spans.h"
#include "statistical/sentences/lattice.h"
#include "statistical/sentences/scout.h"

namespace py = pybind11;

namespace anchorkit {
namespace {

using namespace statistical;
using namespace statistical::sentences;
using DocumentArrays = std::tuple<py::array, py::array, py::array, py::array>;
using PartnerArrays = std::tuple<py::array, py::array, py::array>;
using ProblemArrays = std::tuple<DocumentArrays, DocumentArrays, PartnerArrays, float, float>;

constexpr float kLarge = 1e12;  // Sums of such numbers stay finite, so some path always exists.

Span<float> floats(const py::array& array, size_t size, float low, float high, const char* name) {
  const Span<float> values = span<float>(array, size, name);
  require(std::all_of(values.begin(), values.end(), [&](float x) { return x >= low && x <= high; }),
          std::string(name) + " are out of range");
  return values;
}

Span<Point> points(const py::array& array, const char* name) {
  const size_t size = array.size() / 2;
  return {reinterpret_cast<const Point*>(checked<const int32_t>(array, 2 * size, name)), size};
}

Document to_document(const DocumentArrays& arrays) {
  const auto& [ids, offsets, unlinked, runs] = arrays;
  const Sentences sentences = to_sentences(ids, offsets);
  require(sentences.size() < 1 << 30 && ids.size() < 1 << 30, "the document is too long");
  require_ids(sentences.words, unlinked.size());
  const size_t size = offsets.size() * kLongestRun;
  return {
      sentences,
      floats(unlinked, unlinked.size(), 1e-6, 1, "unlinked"),
      {reinterpret_cast<const Run*>(floats(runs, 2 * size, -kLarge, kLarge, "runs").data), size}};
}

Problem to_problem(const ProblemArrays& arrays) {
  const auto& [source, target, partners, spread, word_weight] = arrays;
  const auto& [words, offsets, ratios] = partners;
  const Problem problem{to_document(source),
                        to_document(target),
                        to_sentences(words, offsets),
                        floats(ratios, words.size(), 1 / kLarge, kLarge, "ratios"),
                        spread,
                        word_weight};
  require(problem.partners.size() == problem.source.unlinked.size(), "each word needs partners");
  require_ids(problem.partners.words, problem.target.unlinked.size());
  require(spread >= 1e-3 && word_weight >= 0 && word_weight <= 1, "a weight is out of range");
  return problem;
}

py::tuple scout_route(const ProblemArrays& arrays, double largest_area, int threads) {
  const Problem problem = to_problem(arrays);
  require(threads > 0, "threads must be 1 or more");
  const Route route = without_gil([&] { return scout(problem, largest_area, threads); });
  const py::array_t<int32_t> array({route.points.size(), size_t{2}}, &route.points[0].source);
  return py::make_tuple(array, route.score);
}

py::tuple refine_route(const ProblemArrays& arrays, const py::array& shapes,
                       const py::array& priors, const py::array& route_array, int reach,
                       int threads) {
  const Problem problem = to_problem(arrays);
  const Steps steps{points(shapes, "shapes"),
                    floats(priors, kKinds * shapes.size() / 2, -100, 0, "priors")};
  const auto is = [](Point p, size_t source, size_t target) {
    return size_t(p.source) == source && size_t(p.target) == target;
  };
  const auto is_bead = [](Point p) {
    return std::min(p.source, p.target) >= 1 && std::max(p.source, p.target) <= kLongestRun;
  };
  require(steps.shapes.size() > 2 && steps.shapes.size() < 256 && is(steps.shapes[0], 1, 0) &&
              is(steps.shapes[1], 0, 1) &&
              std::all_of(steps.shapes.begin() + 2, steps.shapes.end(), is_bead),
          "shapes must be the two skips and then beads");

  const Span<Point> route = points(route_array, "route");
  const auto goes_back = [](Point a, Point b) {
    return b.source < a.source || b.target < a.target;
  };
  require(route.size() > 0 && is(route[0], 0, 0) &&
              is(route[route.size() - 1], problem.source.sentences.size(),
                 problem.target.sentences.size()) &&
              std::adjacent_find(route.begin(), route.end(), goes_back) == route.end(),
          "the route must rise from the documents' start to their end");
  require(reach >= 0 && reach < 1 << 20, "reach is out of range");

  std::vector<int32_t> taken;
  std::vector<float> probabilities;
  for (Step step : without_gil([&] { return refine(problem, steps, route, reach, threads); })) {
    taken.push_back(step.shape);
    probabilities.push_back(step.probability);
  }
  return py::make_tuple(owning(std::move(taken)), owning(std::move(probabilities)));
}

}  // namespace

void bind_sentence_alignment(py::module_& module) {
  module.attr("LONGEST_RUN") = kLongestRun;
  module.def("scout_route", scout_route);
  module.def("refine_route", refine_route);
}

}  // namespace anchorkit
