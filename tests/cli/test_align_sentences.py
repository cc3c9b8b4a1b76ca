from pathlib import Path

import pytest
from typer.testing import CliRunner

from anchorkit import InputError
from anchorkit.cli import app

GERMAN = [
    "Die Expedition verliess Kathmandu am 12. März 1956.",
    "Sie zählte 340 Träger; Eggler führte sie bis zum Khumbu-Gletscher.",
    "Am 23. Mai standen Schmied und Marmet auf dem Everest.",
]
FRENCH = [
    "L'expédition quitta Kathmandu le 12 mars 1956.",
    "Elle comptait 340 porteurs ;",
    "Eggler la mena jusqu'au glacier du Khumbu.",
    "Le 23 mai, Schmied et Marmet étaient sur l'Everest.",
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("de").write_text("\r\n".join(GERMAN), "utf-8-sig")
    Path("fr").write_text("\n".join(FRENCH) + "\n", "utf-8")
    command = "align sentences --text de=de --text fr=fr "
    return lambda options: CliRunner().invoke(app, command + options, catch_exceptions=False)


def test_links_and_pairs(run):
    result = run("--write-pairs fr=b --write-pairs de=a")
    assert result.stdout == "[0]:[0]\n[1]:[1, 2]\n[2]:[3]\n"
    assert result.stderr == "3 likely pairs hold 100% of de and 100% of fr.\n"
    assert Path("a").read_text("utf-8").splitlines() == GERMAN
    assert Path("b").read_text("utf-8").splitlines()[1] == " ".join(FRENCH[1:3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--write-pairs de=a", "once for each language: de and fr"),
        ("--write-pairs de=de --write-pairs fr=b", "one of the inputs"),
        ("--write-pairs de=a --write-pairs fr=a", "named twice"),
        ("--text en=de", "Give two texts"),
        ("--dictionary de-fr=absent.tsv", "absent.tsv"),
    ],
)
def test_mistakes_are_named(run, options, message):
    with pytest.raises(InputError, match=message):
        run(options)
