import re
from pathlib import Path

import pytest

from examples import own_loop, own_objective

ROOT = Path(__file__).parents[1]


def test_the_manuals_own_loop_runs():
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/usage.md").read_text("utf-8"), re.S)
    names = {}
    exec(examples[-1], names)
    assert names["vocabulary"].decode(names["anchored"][0].tolist()) == "Un cat black"
    assert names["loss"].isfinite()


def test_the_example_of_a_whole_loop_learns():
    losses = own_loop.main(steps=20)
    assert max(losses[-2:]) < 0.85 * min(losses[:2])


def test_the_examples_objective_joins_the_loop(tmp_path, monkeypatch):
    made, pairs = [], own_objective.Unanchor.pairs
    monkeypatch.setattr(
        own_objective.Unanchor, "pairs", lambda *a: made.append(pairs(*a)) or made[-1]
    )
    own_objective.main(tmp_path / "model", steps=4)
    assert {(p.source_language, p.target_language) for p in made} == {(2, 0), (3, 1)}


def test_the_word_alignment_example_gives_what_it_says():
    manual = (ROOT / "docs/word-alignment.md").read_text("utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.S)), names)
    assert names["links"][0] == [(0, 0), (1, 2), (2, 1)]
    assert ("cat", "chat") in names["learnt"].pairs


@pytest.mark.parametrize("page", ["language-models", "sentence-alignment"])
def test_an_examples_own_assertions_hold(page):
    [example] = re.findall(
        r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text("utf-8"), re.S
    )
    assert "assert " in example
    exec(example, {})
