"""`anchorkit train` and `anchorkit demo`"""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

from anchorkit.cli.options import Device, named_files


def train(
    text: Annotated[list[str], Option(metavar="LANG=FILE", help="Once for each language.")],
    dictionary: Annotated[
        list[str], Option(metavar="SRC-TGT=FILE", help="One direction, or each of the two.")
    ],
    out: Annotated[Path, Option(help="A new or empty folder for the model.")],
    method: Annotated[str, Option(help="auto, at or word-by-word.")] = "auto",
    preset: Annotated[
        str | None, Option(help="tiny, small, base or big. By default, what suits the run.")
    ] = None,
    minutes: Annotated[float | None, Option(help="Time for the whole command.")] = None,
    steps: Annotated[int | None, Option(help="Updates to make, in place of --minutes.")] = None,
    seed: Annotated[int, Option(help="Fixes the run's random choices.")] = 0,
    device: Device = "auto",
    dev: Annotated[
        list[str] | None,
        Option(metavar="LANG=FILE", help="Two parallel files, to choose the checkpoint by BLEU."),
    ] = None,
) -> None:
    """Train a translator for both directions. With no budget, until it stops improving."""
    from anchorkit.pipeline import train as pipeline

    pipeline.train(
        named_files(text, "--text", "fr"),
        named_files(dictionary, "--dictionary", "fr-en"),
        out,
        method=method,
        preset=preset,
        minutes=minutes,
        steps=steps,
        seed=seed,
        device=device,
        dev=named_files(dev, "--dev", "fr"),
    )


def demo(
    out: Annotated[Path | None, Option(help="Keep the model in this folder.")] = None,
    minutes: Annotated[float, Option(help="Time to train for.")] = 1.8,
    device: Device = "auto",
) -> None:
    """Train on a small bundled example, and compare the result with word by word."""
    from anchorkit.demo import demo

    with tempfile.TemporaryDirectory(prefix="anchorkit-demo-") as scratch:
        print(demo(out or Path(scratch), minutes, device), end="")
