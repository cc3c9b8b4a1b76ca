import pytest
from typer.testing import CliRunner

import anchorkit
from anchorkit.cli import app
from tests.example import DICTIONARIES, TEST, TEXT

TEXTS = [f"--text={code}={path}" for code, path in TEXT.items()]


def analyze(*arguments):
    result = CliRunner().invoke(app, ["analyze", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_an_induced_dictionary_works_as_a_real_one(tmp_path):
    analyze("induce", *TEXTS, "--output", file := tmp_path / "induced.tsv")
    translator = anchorkit.train(TEXT, {"fr-en": file}, tmp_path / "model", method="word-by-word")
    assert translator.translate(["Le"], "en") == ["The"]


def test_coverage_has_a_row_for_each_direction():
    table = analyze("coverage", *TEXTS, f"--dictionary=fr-en={DICTIONARIES['fr-en']}")
    rows = [line.split() for line in table.splitlines()[1:]]
    expected = anchorkit.dictionary_coverage(DICTIONARIES, TEXT)
    assert [(row[0], row[3]) for row in rows] == [
        (k, f"{v.share:.1%}") for k, v in expected.items()
    ]


def test_a_models_proposals_are_listed_written_and_found_again(model_folder, tmp_path):
    assert len(analyze("words", model_folder, *TEXTS).splitlines()) == 21
    analyze("words", model_folder, *TEXTS, "--count", 7, "--output", file := tmp_path / "new.tsv")
    report = analyze("words", model_folder, *TEXTS, f"--test=fr-en={file}")
    assert "at 1: 100.0%" in report and "of 7 entries" in report


def test_pictures_are_written(model_folder, tmp_path):
    analyze(
        "picture",
        model_folder,
        *TEXTS,
        "--word=chat",
        "--word=Chien",
        "--output",
        tmp_path / "a.png",
    )
    parallel = [f"--parallel={code}={path}" for code, path in TEST.items()]
    table = analyze("layers", model_folder, *parallel, "--output", tmp_path / "b.png")
    assert [line.split()[-4] for line in table.splitlines()[1:4]] == ["input", "1", "2"]
    assert all((tmp_path / name).stat().st_size > 3000 for name in ("a.png", "b.png"))


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("fr", "one of the inputs"),
        ("no/new.tsv", "folder that exists"),
        ("new.csv", "Name it .tsv"),
    ],
)
def test_a_bad_output_is_refused_first(tmp_path, output, message):
    (tmp_path / "fr").touch()
    with pytest.raises(anchorkit.InputError, match=message):
        analyze("induce", f"--text=fr={tmp_path / 'fr'}", TEXTS[1], "--output", tmp_path / output)
