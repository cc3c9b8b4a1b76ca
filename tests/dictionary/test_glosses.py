import pytest

from anchorkit.dictionary.glosses import interlinear_gloss, short_senses, usable_pairs


@pytest.mark.parametrize(
    ("gloss", "expected"),
    [
        ("to seem, to look (like (this)); to appear", ["seem", "look", "appear"]),
        ("1. bank [of a river] 2. shore {n}", ["bank", "shore"]),
        ("he/she", ["he", "she"]),
        ("give up / stop", ["give up", "stop"]),
        ("however,", ["however"]),
        ("猫，猫咪；小猫", ["猫", "猫咪", "小猫"]),
        ("salt &amp; pepper<br>spice", ["salt & pepper", "spice"]),
        ("(a particle)", []),
        ("--", []),
        ("long " * 500, []),
    ],
)
def test_senses_are_split_and_notes_dropped(gloss, expected):
    assert list(usable_pairs("mot", gloss, "fr", "en")) == [("mot", text) for text in expected]


@pytest.mark.parametrize(
    "gloss",
    ["to", "to the", "to him", "to Paris", "km/h", "1,000", "Mrs.", "there is/are", "می‌رود"],
)
def test_what_only_looks_like_a_gloss_is_kept(gloss):
    assert list(usable_pairs("mot", gloss, "fr", "en")) == [("mot", gloss)]


def test_to_is_dropped_from_english_only():
    assert list(usable_pairs("to be", "to jest", "en", "pl")) == [("be", "to jest")]


def test_a_comma_on_both_sides_is_part_of_a_phrase():
    pair = ("oui, merci", "yes, thanks")
    assert list(usable_pairs(*pair, "fr", "en")) == [pair]


def test_definitions_keep_only_their_short_parts():
    assert short_senses("tank, a large vessel for holding water, e.g. rain") == ["tank"]


def test_interlinear_glosses():
    glosses = ["go.out", "older_sister", "3SG.OBL", "I", "100", "a.m."]
    expected = ["go out", "older sister", "", "I", "100", "a.m."]
    assert [interlinear_gloss(gloss) for gloss in glosses] == expected
