from anchorkit.text.words import is_simple_word, split_words


def test_the_quick_test_agrees_with_the_full_split():
    letters = "".join(filter(is_simple_word, map(chr, range(0x10000))))
    assert {"é", "λ", "ж"} < set(letters)
    assert split_words(letters + " 1") == [letters, "1"]
