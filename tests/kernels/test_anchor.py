"""Holds the C++ and CUDA anchor kernels to the reference."""

from importlib.util import find_spec

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from anchorkit import Anchorer, Corpus, DeviceCorpus, InputError, Noise, Vocabulary
from anchorkit.kernels.tokens import padded
from anchorkit.symbols import BLANK, PAD

CHINESE = {"喜欢": "like", "很好吃": "tasty", "龘": "dragons in flight"}
ENTRIES = {
    "chat": "cat",
    "pomme": "apple",
    "pomme de terre": "potato",
    "patate": "sweet potato",
    "aujourd'hui": "today",
    "été": "summer",
    "terre": "Terre",
    "de terre": "de terre",
    **(CHINESE if find_spec("rjieba") else {}),
    "x": "a b c d e f g h i j k l m n o p",
}
WORDS = [*ENTRIES, "Chat", "POMME", "de", "achat", "l'", "’", ",", "McDonald"]
VOCABULARY = Vocabulary.from_lines([" ".join(WORDS).replace("龘", ""), *ENTRIES.values()], 40)
NATIVE, REFERENCE = (Anchorer(ENTRIES, VOCABULARY, backend) for backend in ("native", "reference"))

lines = st.lists(st.sampled_from([*WORDS, *[" "] * len(WORDS)]), max_size=90).map("".join)
any_ids = st.lists(st.integers(1, len(VOCABULARY) - 1), max_size=40)
batches = st.lists(lines.map(VOCABULARY.encode) | any_ids, min_size=1, max_size=5)
shares = st.sampled_from([0, 0.2, 1])
noises = st.none() | st.builds(Noise, st.integers(0, 6), shares, shares, st.booleans())
devices = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])


def anchored(line, device):
    tokens = padded([VOCABULARY.encode(line)]).to(device)
    return VOCABULARY.decode(NATIVE(tokens)[0].tolist())


@devices
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Chat, CHAT et l'été d'achat", "Cat, CAT et l'summer d'achat"),
        ("Une Pomme de terre , une pomme de pin", "Une Potato , une apple de pin"),
        ("La Patate aujourd’hui", "La Sweet potato today"),
    ],
)
def test_anchors(device, line, expected):
    assert anchored(line, device) == expected


@devices
def test_chinese_matches_even_when_spelt_in_bytes(device):
    pytest.importorskip("rjieba")
    assert anchored("喜欢龘", device) == "Like dragons in flight"


@devices
def test_any_spelling_in_pieces_matches(device):
    start, *letters = VOCABULARY.encode("▁chat", opens=False)[:1] + [
        VOCABULARY.folded_pieces().index(letter.encode()) for letter in "chat"
    ]
    output = NATIVE(torch.tensor([[start, *letters]], device=device))
    assert VOCABULARY.decode(output[0].tolist()) == "Cat"


@devices
@given(rows=batches, noise=noises, seed=st.integers(0, 2**64 - 1))
def test_padded_batches_match_the_reference(device, rows, noise, seed):
    tokens = padded(rows).to(device)
    assert torch.equal(NATIVE(tokens, noise, seed), REFERENCE(tokens, noise, seed))


@devices
@given(rows=batches, noise=noises, width=st.integers(0, 70), picks=st.lists(st.integers(-1, 7)))
def test_stored_sentences_match_the_reference(tmp_path_factory, device, rows, noise, width, picks):
    stored = Corpus.store([[20], *rows], tmp_path_factory.mktemp("corpus") / "text")
    corpus, picks = DeviceCorpus.of(stored, device), torch.tensor(picks, device=device).long()
    expected = REFERENCE.batch(corpus, picks, width, noise, 7)
    assert torch.equal(NATIVE.batch(corpus, picks, width, noise, 7), expected)


@devices
@pytest.mark.parametrize(("rows", "repeats"), [(600, 1), (2, 700)])
def test_many_rows_and_long_rows(device, rows, repeats):
    tokens = padded([VOCABULARY.encode("Un chat, pomme de terre x " * repeats)] * rows).to(device)
    assert torch.equal(NATIVE(tokens, Noise(), 1), REFERENCE(tokens, Noise(), 1))


def test_noise_has_the_rates_and_the_reach_that_it_names():
    words = [n for n in range(20, len(VOCABULARY)) if VOCABULARY.starts_word[n]][:10]
    tokens, plain = torch.tensor([words] * 2000), Anchorer({}, VOCABULARY)
    noisy = plain(tokens, Noise(shuffle=0, drop=0.1, blank=0.2))
    kept = (noisy != PAD).sum()
    assert kept / tokens.numel() == pytest.approx(0.9, abs=0.01)
    assert (noisy == BLANK).sum() / kept == pytest.approx(0.2, abs=0.01)
    shuffled = plain(tokens, Noise(shuffle=3, drop=0, blank=0))
    assert torch.equal(shuffled.sort().values, tokens)
    assert (shuffled.argsort() - torch.arange(10)).abs().max() == 2


@pytest.mark.parametrize("tokens", [[[len(VOCABULARY)]], [[-1]], [[PAD, 20]], [[0.5]]])
def test_bad_tokens_are_refused(tokens):
    with pytest.raises(InputError):
        NATIVE(torch.tensor(tokens))


@devices
@pytest.mark.parametrize("offsets", [[0, 10**9], [-(10**9), 2], [3, 1], [0, 6], [2**62, -(2**62)]])
def test_offsets_that_leave_the_corpus_give_empty_rows(device, offsets):
    tokens = torch.full((8,), 20, dtype=torch.int32, device=device)
    corpus = DeviceCorpus(tokens, torch.tensor(offsets, device=device), longest=5)
    assert not NATIVE.batch(corpus, torch.tensor([0], device=device), 9, Noise()).any()
    with pytest.raises(InputError, match="may have 0 to"):
        NATIVE.batch(DeviceCorpus(tokens, corpus.offsets, -9), torch.tensor([0], device=device), 9)
