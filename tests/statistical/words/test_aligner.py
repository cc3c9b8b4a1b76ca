import unicodedata

import pytest

from anchorkit import InputError, align_words
from anchorkit.dictionary.entries import Dictionary
from anchorkit.statistical.words import aligner


def test_names_and_numbers_find_themselves():
    result = align_words([("Nairobi 1963", "1963 nairobi")])
    assert list(result.links()) == [[(0, 1), (1, 0)]]


def test_a_dictionary_reaches_inflected_forms_and_phrases():
    pairs = [("kitten teacher", "enseignant chaton"), ("kittens teachers", "enseignants chatons")]
    dictionary = Dictionary("en", "fr", [("Kitten", "petit chaton"), ("teacher", "enseignant")])
    assert list(align_words(pairs, dictionary).lines()) == ["0-1 1-0"] * 2
    assert list(align_words(pairs).lines()) != ["0-1 1-0"] * 2


def test_case_and_unicode_form_make_no_new_word():
    words = ["Été", "été", unicodedata.normalize("NFD", "été")]
    [(word, translation, count, *_)] = align_words((word, "summer") for word in words).table()
    assert (word, translation, round(count)) == ("été", "summer", 3)


def test_links_are_the_same_in_any_blocks(monkeypatch):
    result = align_words([("a b", "a b"), ("", "a"), ("b", "a b")] * 3)
    whole = list(result.links())
    monkeypatch.setattr(aligner, "_PAIRS_AT_A_TIME", 2)
    assert list(result.links()) == whole == [[(0, 0), (1, 1)], [], [(0, 1)]] * 3


@pytest.mark.parametrize("pairs", ["pairs.txt", ["ab"], [(["a"], ["b"])], [("a", "b", "c")]])
def test_anything_but_pairs_of_strings_is_refused(pairs):
    with pytest.raises(InputError, match="Pair 1 isn't two strings"):
        align_words(pairs)
