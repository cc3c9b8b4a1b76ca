import re

from anchorkit.dictionary.reading import read_dictionary
from tools.write_example import FOLDER, Grammar, draw_sets, example_files


def lines(name):
    return (FOLDER / name).read_text("utf-8").splitlines()


def test_the_files_are_what_the_script_writes():
    for name, text in example_files().items():
        assert lines(name) == text.splitlines()


def test_no_meaning_is_shared_between_the_texts_and_the_test_set():
    sets = draw_sets(Grammar(seed=0))
    assert [french for french, _ in sets["french"]] == lines("mono.fr")
    assert [english for _, english in sets["english"]] == lines("mono.en")
    assert sets["test"] == list(zip(lines("test.fr"), lines("test.en"), strict=True))
    for language in (0, 1):
        sentences = [pair[language] for pairs in sets.values() for pair in pairs]
        assert len(set(sentences)) == len(sentences) == 6100


def test_the_dictionary_is_partial_and_has_phrases_and_several_translations():
    dictionary = read_dictionary(FOLDER / "dict.fr-en.tsv", "fr", "en")
    known = {word for word, _ in dictionary.pairs}
    used = set(re.findall(r"\w+", " ".join(lines("mono.fr")).lower()))
    assert not dictionary.skipped
    assert 0.55 < len(used & known) / len(used) < 0.8
    assert any(" " in word for word in known)
    assert len(dictionary.pairs) > len(known)


def test_french_elides_and_contracts():
    unelided = r"(?<!-)\b(le|la|je|ne|que|de|du|ce|ma) [aeiouéh]|\b(à|de) les?\b"
    assert not re.search(unelided, " ".join(lines("mono.fr") + lines("test.fr")).lower())
