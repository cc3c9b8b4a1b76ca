"""The public `train`."""

import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anchorkit.dictionary.loading import Dictionaries
from anchorkit.errors import InputError
from anchorkit.model.files import ENCODER
from anchorkit.pipeline.files import ByLanguage, Files, digest
from anchorkit.pipeline.inputs import read_inputs
from anchorkit.pipeline.output import RECORD, SCRATCH, claim
from anchorkit.pipeline.report import report_run
from anchorkit.pipeline.settings import Settings
from anchorkit.pipeline.without_network import train_without_network
from anchorkit.progress import Say, to_stderr
from anchorkit.team import Team
from anchorkit.text.lines import PathLike
from anchorkit.translator import Translator

if TYPE_CHECKING:
    from anchorkit.training.methods import Materials
    from anchorkit.training.objectives import Objective


def train(
    text: ByLanguage,
    dictionaries: Dictionaries | None = None,
    out: PathLike | None = None,
    *,
    method: str = "auto",
    pretrain: str | None = None,
    pretrain_text: ByLanguage | None = None,
    pretrained: PathLike | None = None,
    embeddings: str | None = None,
    parallel: ByLanguage | None = None,
    dictionary_share: float = 1,
    recipe: str = "auto",
    preset: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    objectives: "Callable[[Materials], list[Objective]] | None" = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    dev: ByLanguage | None = None,
    say: Say = to_stderr,
) -> Translator:
    """Train a translator for both directions, write it to the folder `out`, and return it.

    `text` and `dev` map two language codes to files, and `dictionaries` maps "fr-en", "en-fr" or
    both to a file or a list of them. `minutes` bounds the whole call and `steps` the number of
    updates; with neither, training goes on until the model stops improving. `objectives` makes
    more things to learn, and `say` receives each line of progress. The same call again resumes a
    run that was cut short. docs/usage.md explains the rest.
    """
    started = time.monotonic()
    settings = Settings(
        method=method,
        pretrain=pretrain,
        pretrained=pretrained,
        embeddings=embeddings,
        dictionary_share=dictionary_share,
        recipe=recipe,
        preset=preset,
        overrides=overrides or {},
        minutes=minutes,
        steps=steps,
        seed=seed,
    )
    files = Files(text, dictionaries or {}, dev or {}, parallel or {}, pretrain_text or {})
    files.check(settings)
    if out is None:
        raise InputError("Name a folder for the model: --out DIR.")
    if objectives and not settings.is_neural:
        raise InputError(f"{method} has no network to give objectives to.")
    out = Path(out)

    with Team.join(device) as team, ExitStack() as held:
        say = say if team.leads else lambda _: None
        finished = team.led(
            lambda: held.enter_context(claim(out, _describe(files, settings, bool(objectives))))
        )
        team.check_all_see(out / RECORD)
        if finished:
            say("This run has already finished.")
        elif settings.is_neural:
            from anchorkit.pipeline.neural import train_network

            train_network(files, settings, objectives, out, device, team, started, say)
        else:
            team.led(lambda: _train_plainly(files, settings, out, started, say))
        translator = Translator.load(out, device)
        if not finished:
            team.led(lambda: report_run(translator, out, say))
        team.led(held.close)
    for to, choice in translator.folder.choices.items():
        say(f"Into {to}: {choice}")
    say(f"The model is in {out}")
    return translator


def _train_plainly(files: Files, settings: Settings, out: Path, started: float, say: Say) -> None:
    inputs = read_inputs(files, settings, out / SCRATCH, say)
    train_without_network(inputs, settings, out, settings.deadline(started), say)


def _describe(files: Files, settings: Settings, has_objectives: bool) -> dict[str, Any]:
    """All that must be the same for a run to resume."""
    pretrained = None
    if settings.pretrained:
        if not (encoder := Path(settings.pretrained, ENCODER)).is_file():
            raise InputError(
                f"{settings.pretrained}: there is no {ENCODER}. "
                "Give the folder of a model that was trained with --pretrain."
            )
        pretrained = digest(encoder)
    own = {"objectives": True} if has_objectives else {}
    return {**vars(settings), "pretrained": pretrained, **own, **files.digests()}
