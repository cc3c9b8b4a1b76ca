import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorkit import _statistical
from anchorkit.errors import InputError
from anchorkit.statistical.words import bitext, training
from anchorkit.statistical.words.training import METHODS, align_ids
from tests.statistical.words import reference


def packed(sentences):
    tokens = np.array([word for sentence in sentences for word in sentence], np.int32)
    return tokens, np.cumsum([0, *map(len, sentences)])


def aligned(sources, targets, **options):
    return align_ids(packed(sources), packed(targets), **options)


def links_of(alignment):
    rows = list(map(tuple, alignment.links.tolist()))
    return [rows[start:stop] for start, stop in pairwise(alignment.offsets)]


def cipher(pairs, words, longest, seed=0):
    """Translations that keep each id, but swap some neighbours and insert a word of their own."""
    rng, sources, targets, gold = random.Random(seed), [], [], []
    for _ in range(pairs):
        source = rng.choices(range(words), k=rng.randint(1, longest))
        order = list(range(len(source)))
        for n in range(0, len(order) - 1, 2):
            if rng.random() < 0.2:
                order[n], order[n + 1] = order[n + 1], order[n]
        if rng.random() < 0.5:
            order.insert(rng.randrange(len(order)), None)
        sources.append(source)
        targets.append([words if i is None else source[i] for i in order])
        gold.append({(i, j) for j, i in enumerate(order) if i is not None})
    return sources, targets, gold


def f1(found, gold):
    right = sum(len(set(links) & wanted) for links, wanted in zip(found, gold, strict=True))
    return 2 * right / (sum(map(len, found)) + sum(map(len, gold)))


@pytest.mark.parametrize("rounds", [(1, 0), (3, 0), (1, 1), (2, 3)])
def test_counts_and_links_match_the_reference(rounds, monkeypatch):
    monkeypatch.setattr(training, "MIN_SHARE", 0.35)  # So that a small text loses some pairs too.
    sources, targets, _ = cipher(20, 30, 22)
    sources += [[], [3, 4], [], list(range(20))]
    targets += [[5], [], [], [*range(12, 20), *range(12)]]
    stems, prior = (
        ([e // 2 for e in range(30)], [f // 3 for f in range(31)]),
        {(1, 1): 2, (2, 9): 0.5},
    )
    counts, posteriors = reference.train(sources, targets, prior, stems, *rounds)
    for method, threshold in [*((method, 0.5) for method in METHODS), ("posterior", 0.15)]:
        alignment = aligned(
            sources,
            targets,
            prior=([1, 2], [1, 9], [2, 0.5]),
            stems=stems,
            symmetrise=method,
            threshold=threshold,
            model1_rounds=rounds[0],
            hmm_rounds=rounds[1],
        )
        expected = [sorted(reference.symmetrise(*pair, method, threshold)) for pair in posteriors]
        assert links_of(alignment) == expected, method
    assert any(expected)
    table = alignment.table
    found = dict(zip(zip(table.source, table.target, strict=True), table.count, strict=True))
    assert found == pytest.approx(counts, rel=1e-3)


def test_a_cipher_is_recovered_and_word_order_helps():
    sources, targets, gold = cipher(400, 40, 20)
    alignment = aligned(sources, targets)
    model1 = aligned(sources, targets, hmm_rounds=0)
    assert f1(links_of(alignment), gold) > max(0.98, f1(links_of(model1), gold) + 0.05)
    table = alignment.table
    for likely in (table.forward > 0.9, (table.reverse > 0.9) & (table.target < 40)):
        assert table.source[likely].tolist() == table.target[likely].tolist() == list(range(40))


def test_a_text_of_only_long_lines_is_still_learnt():
    sources, targets, gold = cipher(30, 500, 300)
    assert f1(links_of(aligned(sources, targets)), gold) > 0.9


def test_threads_change_nothing():
    sources, targets, _ = cipher(3000, 500, 12)
    one, three = (aligned(sources, targets, threads=threads) for threads in (1, 3))
    assert links_of(one) == links_of(three)
    assert np.array_equal(one.table.count, three.table.count)


def test_a_prior_settles_what_the_text_leaves_open():
    sources, targets = [[0, 1]], [[0, 1]]
    assert links_of(aligned(sources, targets, prior=([0, 1, 7], [1, 0, 0], [5, 5, 5]))) == [
        [(0, 1), (1, 0)]
    ]
    assert links_of(aligned(sources, targets, prior=([0, 1], [0, 1], [5, 5]))) == [[(0, 0), (1, 1)]]


def test_stems_carry_evidence_to_new_forms():
    sources, targets, _ = cipher(300, 20, 6)
    sources, targets = [*sources, [21, 22]], [*targets, [21, 22]]
    stems = [*range(21), 3, 4], [*range(21), 4, 3]
    assert links_of(aligned(sources, targets, stems=stems, hmm_rounds=0))[-1] == [(0, 1), (1, 0)]
    assert (0, 1) not in links_of(aligned(sources, targets, hmm_rounds=0))[-1]


def test_a_very_long_pair_is_aligned_in_pieces(monkeypatch):
    monkeypatch.setattr(bitext, "MAX_PIECE", 50)
    sources, targets, _ = cipher(300, 40, 10)
    long = random.Random(1).choices(range(40), k=5000)
    found = links_of(aligned([long, [1], *sources], [long, long[:200], *targets]))
    assert len(found) == 302
    assert found[0] == [(n, n) for n in range(5000)]


sentences = st.lists(st.integers(0, 6), max_size=25)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(sentences, sentences), max_size=5), st.sampled_from(METHODS))
def test_any_text_gives_links_in_range_and_tables_that_sum_to_one(pairs, method):
    alignment = aligned([a for a, _ in pairs], [b for _, b in pairs], symmetrise=method)
    for (source, target), links in zip(pairs, links_of(alignment), strict=True):
        assert links == sorted(set(links))
        assert all(0 <= i < len(source) and 0 <= j < len(target) for i, j in links)
    table = alignment.table
    for ids, probabilities in ((table.source, table.forward), (table.target, table.reverse)):
        assert np.bincount(ids, probabilities)[ids] == pytest.approx(1)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (([0, -1], [0, 2]), {}, "out of range"),
        (([0.5, 1], [0, 2]), {}, "integers"),
        (([0, 1], [0, 3]), {}, "offsets"),
        (([0, 1], [0, 1, 2]), {}, "same number"),
        (([0, 1], [0, 2]), {"stems": ([0], [0])}, "one stem for each"),
        (([0, 1], [0, 2]), {"prior": ([0], [0], [-1])}, "prior"),
        (([0, 1], [0, 2]), {"symmetrise": "both"}, "intersect"),
        (([0, 1], [0, 2]), {"threshold": 50}, "threshold"),
        (([0, 1], [0, 2]), {"model1_rounds": 0}, "rounds"),
    ],
)
def test_mistakes_are_named(source, options, message):
    with pytest.raises(InputError, match=message):
        align_ids(source, packed([[0]]), **options)


@pytest.mark.parametrize(
    ("tokens", "offsets", "stem"),
    [([1], [0, 1], 0), ([0], [0, 2], 0), ([0], [1, 0], 0), ([0], [0, 1], 1), ([0], [], 0)],
)
def test_native_code_checks_its_indices(tokens, offsets, stem):
    text = np.array(tokens, np.int32), np.array(offsets, np.int64)
    words = np.array([1]), np.array([stem], np.int32)
    with pytest.raises(ValueError, match=r"tokens|offsets|sentence|stems"):
        _statistical.count_cooccurrences(text, text, words, words, 0, 1)
