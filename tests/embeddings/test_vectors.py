import pytest
import torch

from anchorkit import InputError
from anchorkit.embeddings import WordVectors, vectors
from anchorkit.text.survey import Survey
from tests.example import TEXT


def test_words_of_a_kind_are_near_and_the_callers_seed_is_left_alone():
    state = torch.get_rng_state()
    first, second = WordVectors.of_text(TEXT["en"]), WordVectors.of_text(TEXT["en"])
    assert torch.equal(state, torch.get_rng_state())
    assert torch.equal(first.vectors, second.vectors)
    man, woman, red = (first.vectors[first.rows[word]] for word in ("man", "woman", "red"))
    assert man @ woman > man @ red + 0.2


def test_a_big_text_is_sampled(monkeypatch):
    monkeypatch.setattr(vectors, "MAX_WORDS", 50)
    monkeypatch.setattr(vectors, "MAX_TOKENS", 3000)
    survey = Survey.of_file(TEXT["en"])
    words = WordVectors.of_text(TEXT["en"], survey).words
    assert words == [word for word, _ in survey.counts.most_common(50)]
    assert 2000 < vectors._ids(TEXT["en"], survey, list(survey.counts)).count_nonzero() < 3300


@pytest.mark.parametrize("text", ["Hello.\n", "a b c\n" * 9, "1 2 3 4 5 6 7 8 9 10 11 12\n" * 9])
def test_too_little_text_is_refused(tmp_path, text):
    (tmp_path / "few").write_text(text)
    with pytest.raises(InputError, match="few: too few of its words"):
        WordVectors.of_text(tmp_path / "few")
