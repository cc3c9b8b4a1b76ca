import pytest

import anchorkit


@pytest.fixture
def files(tmp_path):
    contents = {"fr": "Le chat et le taxi.\n", "en": "A cat, 2 dogs.\n"}
    contents["fr-en"] = "chat\tcat\nchat\ttomcat\ntaxi\ttaxi\n"
    contents["en-fr"] = "dogs\tchiens\na\tun\n"
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    return lambda *names: {name: tmp_path / name for name in names}


def test_one_dictionary_serves_both_ways_unless_there_is_another(files):
    rows = anchorkit.dictionary_coverage(files("fr-en"), files("fr", "en"))
    assert rows == {"fr-en": (2, 3, 2 / 5, 1 / 5), "en-fr": (3, 3, 1 / 3, 0)}
    rows = anchorkit.dictionary_coverage(files("fr-en", "en-fr"), files("en"))
    assert rows == {"en-fr": (2, 2, 2 / 3, 0)}


def test_a_text_in_another_language_is_refused(files):
    with pytest.raises(anchorkit.InputError, match="fr-en doesn't match the text in de"):
        anchorkit.dictionary_coverage(files("fr-en"), {"de": files("en")["en"]})
