"""The scores of the native search, by plain recursion over every path."""

from collections import Counter
from functools import cache
from math import exp, inf, log, sqrt

import numpy as np

from anchorkit.statistical.sentences.habits import SHAPES

SCOUT_PRIORS = {(1, 1): -0.2, (1, 2): -2.8, (2, 1): -2.8, (2, 2): -4, (1, 3): -4.5, (3, 1): -4.5}


class Reference:
    def __init__(self, problem):
        self.source, self.target, (words, offsets, ratios), self.spread, self.weight = problem
        self.end = len(self.source[1]) - 1, len(self.target[1]) - 1
        self.ratios = Counter()
        for word in range(len(offsets) - 1):
            for k in range(offsets[word], offsets[word + 1]):
                self.ratios[word, words[k]] = float(ratios[k])

    def parts(self, i, j, a, b):
        """Of the bead that starts at (i, j): the misfit, the biases, and both sides' words."""
        root, bias = self.source[3][i + a, a - 1]
        other, other_bias = self.target[3][j + b, b - 1]
        e = self.source[0][self.source[1][i] : self.source[1][i + a]]
        f = self.target[0][self.target[1][j] : self.target[1][j + b]]
        return float(abs(root - other) / self.spread), float(bias + other_bias), e, f

    def careful(self, *bead):
        misfit, bias, e, f = self.parts(*bead)
        reach = min(1, 2.5 / sqrt((len(e) + len(f) + 1) / 2))

        def support(x, y):
            near = max(0, 1 - abs((x + 0.5) / len(e) - (y + 0.5) / len(f)) / reach)
            return self.ratios[e[x], f[y]] * (0.2 + 0.8 * near / (reach * (1 - reach / 3)))

        matrix = np.array([[support(x, y) for y in range(len(f))] for x in range(len(e))])
        words = np.log(self.source[2][e] + matrix.mean(axis=1)).sum()
        words += np.log(self.target[2][f] + matrix.mean(axis=0)).sum()
        return bias - misfit + self.weight * words / 2 if misfit <= 12 else -inf

    def quick(self, *bead):
        misfit, bias, e, f = self.parts(*bead)
        words = sum(log(self.target[2][w] + sum(self.ratios[v, w] for v in e) / len(e)) for w in f)
        return bias - misfit + self.weight * words

    def steps(self, i, j, shapes):
        return [(a, b) for a, b in shapes if i + a <= self.end[0] and j + b <= self.end[1]]

    def scout_score(self, route=None):
        """Of the best path, or of the one through exactly these points."""

        @cache
        def rest(i, j, in_gap):
            scores = [0 if (i, j) == self.end else -inf]
            for a, b in self.steps(i, j, [(1, 0), (0, 1), *SCOUT_PRIORS]):
                if route and route[route.index([i, j]) + 1] != [i + a, j + b]:
                    continue
                if a and b:
                    step = SCOUT_PRIORS[a, b] + self.quick(i, j, a, b)
                else:
                    step = -0.2 if in_gap else -4.5
                scores.append(step + rest(i + a, j + b, not (a and b)))
            return max(scores)

        return rest(0, 0, False)

    def link_probabilities(self, priors):
        """By (source range, target range)."""
        shapes, careful = [tuple(shape) for shape in SHAPES.tolist()], cache(self.careful)

        def paths(i, j, kind):
            if (i, j) == self.end:
                yield 0, []
            for a, b in self.steps(i, j, shapes):
                shape = shapes.index((a, b))
                step = float(priors[kind, shape]) + (careful(i, j, a, b) if a and b else 0)
                for score, links in paths(i + a, j + b, min(shape, 2)):
                    yield step + score, [(range(i, i + a), range(j, j + b)), *links]

        weights, total = Counter(), 0
        for score, links in paths(0, 0, 2):
            total += exp(score)
            weights.update(dict.fromkeys(links, exp(score)))
        return {link: weight / total for link, weight in weights.items()}
