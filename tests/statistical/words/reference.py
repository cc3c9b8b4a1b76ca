"""Word alignment in plain Python, with dictionaries and a dense HMM, to hold the C++ to."""

from collections import Counter

import numpy as np

from anchorkit.statistical.words import training

PSEUDO_COUNT = 0.1


def turned(counts):
    return {(f, e): count for (e, f), count in counts.items()}


def jump_class(distance):
    near = list(training.NEAR_JUMPS)
    return near.index(distance) if distance in near else len(near)


class Lexicon:
    """P(f | e) and P(f | no word), where `sentences` are those of f. Stems are lists."""

    def __init__(self, counts, prior, sentences, given_stems, stems):
        self.given_stems, self.stems = given_stems, stems
        seen = Counter(word for sentence in sentences for word in sentence)
        self.frequencies = np.array([seen[f] + PSEUDO_COUNT for f in range(len(stems))])
        self.unlinked = self.frequencies.copy()
        for (_, f), count in counts.items():
            self.unlinked[f] -= count
        self.unlinked = self.unlinked.clip(PSEUDO_COUNT) / self.unlinked.clip(PSEUDO_COUNT).sum()
        self.words, self.stem_pairs = np.zeros((2, len(given_stems), len(stems)))
        for (e, f), count in [*counts.items(), *prior.items()]:
            self.words[e, f] += count
            self.stem_pairs[given_stems[e], stems[f]] += count

    def __call__(self, e, f):
        of_stem = self.frequencies[np.equal(self.stems, self.stems[f])].sum()
        row, weight = self.stem_pairs[self.given_stems[e]], training.STEM_SMOOTHING
        stem = (row[self.stems[f]] + weight * of_stem / self.frequencies.sum()) / (
            row.sum() + weight
        )
        row, weight = self.words[e], training.WORD_SMOOTHING
        return (row[f] + weight * stem * self.frequencies[f] / of_stem) / (row.sum() + weight)


def model1(given, unlinked):
    linked = (1 - training.UNLINKED_RATE) * given / given.shape[1]
    return linked / (linked.sum(1) + training.UNLINKED_RATE * unlinked)[:, None]


def hmm(given, unlinked, weights, taken, offered):
    """Posteriors [word, the word that gave it]. Adds to the two arrays of jump counts."""
    steps, size = given.shape
    # From the start or a word, to a word or the end.
    classes = np.array([[jump_class(b - a) for b in range(1, size + 2)] for a in range(size + 1)])
    norms = weights[classes].sum(1, keepdims=True)
    moves = weights[classes] / norms
    links = [(1 - training.UNLINKED_RATE) * moves[:, :-1] * row for row in given]
    stays = training.UNLINKED_RATE * unlinked

    before, after = [np.eye(size + 1)[0]], [moves[:, -1]]
    for step in range(steps):
        before.append(np.append(0, before[-1] @ links[step]) + stays[step] * before[-1])
        after.insert(0, links[-1 - step] @ after[0][1:] + stays[-1 - step] * after[0])
    total = before[0] @ after[0]
    flows = [before[n][:, None] * links[n] * after[n + 1][1:] / total for n in range(steps)]

    jumps = np.column_stack([sum(flows), before[-1] * after[-1] / total])
    np.add.at(taken, classes, jumps)
    np.add.at(offered, classes, np.broadcast_to(jumps.sum(1, keepdims=True) / norms, classes.shape))
    return np.array([flow.sum(0) for flow in flows])


def posteriors(lexicon, source, target, *jumps):
    given = np.array([[lexicon(e, f) for e in source] for f in target])
    unlinked = lexicon.unlinked[target]
    return model1(given, unlinked) if jumps[0] is None else hmm(given, unlinked, *jumps)


def cooccurrences(sources, targets):
    counts, times = Counter(), Counter()
    for source, target in zip(sources, targets, strict=True):
        for e in source:
            for f in target:
                counts[e, f] += 1 / max(len(source), len(target))
                times[e, f] += 1
    left, right = (Counter(word for words in side for word in words) for side in (sources, targets))
    share = training.MIN_SHARE
    return {
        (e, f): counts[e, f] for (e, f), n in times.items() if n >= share * min(left[e], right[f])
    }


def train(sources, targets, prior, stems, model1_rounds, hmm_rounds):
    """The last counts, and for each pair its forward and reverse posteriors as [source, target]."""

    def one_round(counts, jumps):
        there = Lexicon(counts, prior, targets, *stems)
        back = Lexicon(turned(counts), turned(prior), sources, *stems[::-1])
        counts, matrices = Counter(), []
        taken, offered = np.zeros((2, *training.first_jumps().shape))
        for source, target in zip(sources, targets, strict=True):
            forward = reverse = np.zeros((len(source), len(target)))
            if source and target:
                forward = posteriors(there, source, target, jumps[0], taken[0], offered[0]).T
                reverse = posteriors(back, target, source, jumps[1], taken[1], offered[1])
            matrices.append((forward, reverse))
            for (i, j), count in np.ndenumerate(forward * reverse):
                if count >= np.clip(0.3 / forward.size, 1e-6, 1e-3):
                    lesser = min(forward[i, j], reverse[i, j])
                    counts[source[i], target[j]] += lesser if jumps[0] is None else count
        return counts, training.next_jumps(taken, offered), matrices

    counts, jumps = cooccurrences(sources, targets), (None, None)
    for _ in range(model1_rounds - 1):
        counts, _, _ = one_round(counts, jumps)
    if hmm_rounds:
        jumps = training.first_jumps()
    for _ in range(hmm_rounds):
        counts, jumps, _ = one_round(counts, jumps)
    return counts, one_round(counts, jumps)[2]


def cells(mask):
    return set(map(tuple, np.argwhere(mask).tolist()))


def likeliest(posteriors):
    rows = enumerate(posteriors)
    return {(n, int(row.argmax())) for n, row in rows if row.size and row.max() > 1 - row.sum()}


def symmetrise(forward, reverse, method, threshold=0.5):
    there, back = {(i, j) for j, i in likeliest(forward.T)}, likeliest(reverse)
    return {
        "posterior": cells((forward + reverse) / 2 > threshold),
        "forward": there,
        "reverse": back,
        "intersect": there & back,
        "union": there | back,
        "grow-diag-final-and": grown(there & back, sorted(there | back)),
    }[method]


def grown(links, candidates):
    def new_words(i, j):
        return all(i != a for a, _ in links) + all(j != b for _, b in links)

    size = -1
    while size < (size := len(links)):
        for i, j in candidates:
            if new_words(i, j) and any(abs(i - a) <= 1 and abs(j - b) <= 1 for a, b in links):
                links.add((i, j))
    for i, j in candidates:
        if new_words(i, j) == 2:
            links.add((i, j))
    return links
