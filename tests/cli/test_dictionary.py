import pytest
from typer.testing import CliRunner

from anchorkit.cli import app
from anchorkit.errors import InputError

FILES = {
    "pets.csv": "fr;en\nchat;cat\nchien;\nvache;\nnoir;black\n",
    "more.txt": "cat chat\nmilk lait\ndrinks boit\nwhite blanc\nsome du\nsleeps dort\n",
    "text.fr": "Le chat noir boit du lait blanc.\nLe chien dort.\n",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")

    def run(arguments):
        result = CliRunner().invoke(app, ["dictionary", *arguments.split()], catch_exceptions=False)
        return [" ".join(line.split()) for line in result.stdout_bytes.decode().splitlines()]

    return run


def test_it_shows_what_was_read_and_skipped(run):
    assert run("--dictionary fr-en=pets.csv --skipped 1") == [
        "pets.csv: fr-en, 2 entries, 2 translations",
        "chat → cat",
        "noir → black",
        "Skipped 1: header",
        "pets.csv:1",
        "Skipped 2: no translation",
        "pets.csv:3",
        "and 1 more",
    ]


def test_it_merges_and_lists_the_words_to_translate_next(run):
    lines = run("--dictionary fr-en=pets.csv --dictionary en-fr=more.txt --text fr=text.fr")
    assert "Merged: fr-en, 7 entries, 7 translations" in lines
    assert lines[-4].startswith("Text fr: 70.0% of the words in 2 lines")
    assert lines[-2:] == ["2 90.0% le", "1 100.0% chien"]


def test_a_text_in_the_target_language_is_held_to_the_inverse(run):
    assert run("--dictionary en-fr=more.txt --text fr=text.fr --missing 1")[-1] == "2 80.0% le"


def test_it_converts_to_tsv(run, tmp_path):
    run("--dictionary fr-en=pets.csv --output pets.tsv")
    assert (tmp_path / "pets.tsv").read_bytes() == b"fr\ten\nchat\tcat\nnoir\tblack\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--dictionary fr-en=more.txt --text fr=text.fr", "more.txt: .*Give it as en-fr"),
        ("--dictionary de-en=more.txt", "Can't merge"),
        ("--text de=text.fr", "text in fr or en"),
        ("--output pets.csv", "one of the inputs"),
        ("--output pets.tsv.gz", "Name it .tsv"),
        ("--output absent/pets.tsv", "can't write it"),
    ],
)
def test_mistakes_are_refused_and_no_file_changes(run, tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        run("--dictionary fr-en=pets.csv " + arguments)
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == FILES
