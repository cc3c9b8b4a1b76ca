"""The public `train`."""

import math
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from anchorkit.errors import InputError
from anchorkit.model.config import ModelConfig
from anchorkit.model.folder import ModelFolder
from anchorkit.pipeline.inputs import read_inputs
from anchorkit.pipeline.output import claim
from anchorkit.text.lines import PathLike
from anchorkit.translator import Translator

METHODS = ("auto", "at", "word-by-word")
_READING_SHARE = 0.04  # Of the budget, for each text. Storing what was read takes a few times more.


def to_stderr(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def train(
    text: Mapping[str, PathLike],
    dictionaries: Mapping[str, PathLike],
    out: PathLike,
    *,
    method: str = "auto",
    preset: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    dev: Mapping[str, PathLike] | None = None,
    say: Callable[[str], None] = to_stderr,
) -> Translator:
    """Train a translator for both directions, write it to the folder `out`, and return it.

    `text` and `dev` map two language codes to files, and `dictionaries` maps "fr-en", "en-fr" or
    both. `minutes` bounds the whole call and `steps` the number of updates; with neither, training
    goes on until the model stops improving. `say` receives each line of progress.
    """
    started = time.monotonic()
    _check_options(method, preset, minutes, steps, seed)
    seconds = math.inf if minutes is None else 60 * minutes
    with claim(Path(out)) as scratch:
        if method != "word-by-word":
            from anchorkit.kernels.devices import choose_device
            from anchorkit.pipeline.anchored import Options, train_anchored

            deadline = None if minutes is None else started + seconds
            options = Options(preset, minutes, deadline, steps, seed, choose_device(device))
        inputs = read_inputs(text, dictionaries, dev, max(1, seconds * _READING_SHARE), say)
        if method == "word-by-word":
            ModelFolder(method, inputs.lexicons).save(Path(out))
        else:
            train_anchored(inputs, options, Path(out), scratch, say)
    say(f"The model is in {out}")
    return Translator.load(out, device)


def _check_options(
    method: str, preset: str | None, minutes: float | None, steps: int | None, seed: int
) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    if preset is not None:
        ModelConfig.preset(preset, vocab_size=1000)
    if minutes is not None and steps is not None:
        raise InputError("Give minutes or steps, not both.")
    if not all(0 < budget < math.inf for budget in (minutes, steps) if budget is not None):
        raise InputError("The budget, in minutes or steps, must be a number above 0.")
    if not 0 <= seed < 2**63:
        raise InputError("The seed must be a whole number from 0 up to 2**63.")
