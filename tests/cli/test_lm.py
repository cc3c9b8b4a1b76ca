from pathlib import Path

import pytest
from typer.testing import CliRunner

from anchorkit import InputError, LanguageModel
from anchorkit.cli import app
from tests.statistical.lm.texts import FOUR_LINES


def run(arguments):
    return CliRunner().invoke(app, f"lm {arguments}", catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text").write_text("\r\n".join(FOUR_LINES), "utf-8-sig")
    Path("test").write_text("sat dog the\n\nzebra\n")
    run("estimate text --order 3 --output lm.arpa")


def test_commands_give_what_python_does():
    model = LanguageModel.estimate(FOUR_LINES, order=3)
    run("convert lm.arpa --output lm.safetensors")
    scores = [float(line) for line in run("score lm.safetensors --input test").splitlines()]
    assert scores == pytest.approx(model.score("test"))
    report = run("perplexity lm.arpa --input test")
    assert f"Perplexity: {model.perplexity('test').perplexity:.2f}\n" in report
    assert "Tokens: 6 (1 unknown)" in report
    assert run("unscramble lm.arpa --input test") == "the dog sat\n\nzebra\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("estimate text --output text", "one of the inputs"),
        ("estimate text --output absent/lm.arpa", "can't write it"),
        ("estimate lm.arpa --output other", r"lm.arpa:\d+: remove <s>"),
        ("score text --input test", "isn't an ARPA file"),
        ("score lm.arpa --input test --output lm.arpa", "one of the inputs"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        run(arguments)
