from itertools import product

import pytest
import torch

from anchorkit import InputError
from anchorkit.dictionary.entries import Dictionary
from anchorkit.embeddings import WordVectors, induce_dictionary, map_vectors

WORDS = ["".join(letters) for letters in product("abcdef", repeat=3)]
TRUTH = {(word, word + "x") for word in WORDS}


@pytest.fixture
def twins():
    """The same cloud twice: turned, blurred, renamed and a little out of order."""
    torch.manual_seed(0)
    cloud = torch.randn(len(WORDS), 16) * torch.linspace(2, 0.5, 16) + torch.randn(len(WORDS), 1)
    order = (torch.arange(len(WORDS)) + 8 * torch.randn(len(WORDS))).argsort().tolist()
    turned = (cloud + 0.05 * torch.randn_like(cloud)) @ torch.linalg.qr(torch.randn(16, 16)).Q
    renamed = [WORDS[n] + "x" for n in order]
    return WordVectors.centred(WORDS, cloud), WordVectors.centred(renamed, turned[order])


def found(source, target):
    return set(induce_dictionary(source, target, ("a", "b")).pairs)


def test_a_few_entries_give_the_rest(twins):
    assert len(found(*twins) & TRUTH) < 10
    seeds = Dictionary("a", "b", [(word.upper(), word + "x") for word in WORDS[::3]])
    assert len(found(*map_vectors(*twins, seeds)) & TRUTH) > 200


def test_the_shape_alone_gives_the_pairs_and_the_same_ones_each_time(twins):
    first, second = map_vectors(*twins), map_vectors(*twins)
    assert len(found(*first) & TRUTH) > 200
    assert torch.equal(first[0].vectors, second[0].vectors)


def test_a_dictionary_with_no_word_of_the_texts_is_refused(twins):
    with pytest.raises(InputError, match="No pair of the a-b dictionary"):
        map_vectors(*twins, Dictionary("a", "b", [("aaax", "aaa")]))


def test_marks_and_numbers_are_no_entries():
    vectors = WordVectors(["?", "12", "chat"], torch.eye(3))
    assert found(vectors, vectors) == {("chat", "chat")}
