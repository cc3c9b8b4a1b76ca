"""Trains and translates with an installed anchorkit, in an empty folder, by its command."""

import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory

import anchorkit
from anchorkit.demo import EXAMPLE

COMMAND = Path(sys.executable).with_name("anchorkit")


def check_files() -> None:
    installed = distribution("anchorkit")
    assert Path(anchorkit.__file__).samefile(str(installed.locate_file("anchorkit/__init__.py")))
    names = {file.name for file in installed.files or []}
    assert names >= {"LICENSE", "py.typed", "__init__.pyi", "_cpu.pyi", "_statistical.pyi"}
    assert not any("omp" in name and name.startswith("lib") for name in names), "a second OpenMP"
    assert "# Changelog" in (installed.read_text("METADATA") or "")


def train_and_translate(sentence: str, *options: str) -> str:
    texts = [f"--text={code}={EXAMPLE}/mono.{code}" for code in ("fr", "en")]
    train = ["train", *texts, f"--dictionary=fr-en={EXAMPLE}/dict.fr-en.tsv", "--out=model"]
    with TemporaryDirectory() as folder:
        subprocess.run([COMMAND, *train, *options], cwd=folder, check=True)
        translate = [COMMAND, "translate", "model", "--to=en"]
        return subprocess.check_output(translate, input=sentence, cwd=folder, text=True).strip()


if __name__ == "__main__":
    check_files()
    output = train_and_translate("Le chien mange une pomme rouge.", "--method=statistical")
    assert output == "The dog eats a red apple.", output
    # Four updates teach a network nothing, but they run its kernels, and numbers come through.
    output = train_and_translate("Le chien mange 37 pommes.", "--method=at", "--steps=4")
    assert "37" in output, output
    print(f"anchorkit {anchorkit.__version__} trains and translates.")
