"""Interpolated modified Kneser-Ney, straight from Chen and Goodman's formulas."""

from collections import Counter, defaultdict
from math import log10


class Reference:
    def __init__(self, lines, order):
        self.order = order
        sentences = [("<s>", *line.split(), "</s>") for line in lines if line.split()]
        self.vocabulary = {word for s in sentences for word in s[1:]} | {"<unk>"}
        raw = Counter(
            s[i : i + n]
            for s in sentences
            for n in range(1, order + 1)
            for i in range(len(s) - n + 1)
        )
        del raw["<s>",]
        before = Counter(ngram[1:] for ngram in raw)
        counts = {g: c if len(g) == order or g[0] == "<s>" else before[g] for g, c in raw.items()}
        self.followers = defaultdict(dict)
        for ngram, count in counts.items():
            self.followers[ngram[:-1]][ngram[-1]] = count
        self.discounts = [
            discounts(Counter(c for g, c in counts.items() if len(g) == n))
            for n in range(1, order + 1)
        ]

    def probability(self, word, context):
        lower = self.probability(word, context[1:]) if context else 1 / len(self.vocabulary)
        if not (followers := self.followers.get(context)):
            return lower
        discount, count = self.discounts[len(context)], followers.get(word, 0)
        spared = sum(discount[min(c, 3)] for c in followers.values())
        return (count - discount[min(count, 3)] + spared * lower) / sum(followers.values())

    def score(self, line):
        words = ("<s>", *(w if w in self.vocabulary else "<unk>" for w in line.split()), "</s>")
        return sum(
            log10(self.probability(words[i], words[max(0, i - self.order + 1) : i]))
            for i in range(1, len(words))
        )


def discounts(seen):
    if seen[1] and seen[2] and seen[3]:
        y = seen[1] / (seen[1] + 2 * seen[2])
        estimated = [k - (k + 1) * y * seen[k + 1] / seen[k] for k in (1, 2, 3)]
        if min(estimated) > 0:
            return [0, *estimated]
    return [0, 0.5, 1, 1.5]
