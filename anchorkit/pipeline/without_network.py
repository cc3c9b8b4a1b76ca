"""The methods that have no network, which are also the first stage of `auto`."""

from pathlib import Path

from anchorkit.model.folder import ModelFolder
from anchorkit.pipeline.inputs import Inputs
from anchorkit.pipeline.settings import Settings
from anchorkit.pipeline.signals import StopSignals, exit_for
from anchorkit.progress import Say


def train_without_network(
    inputs: Inputs, settings: Settings, out: Path, deadline: float, say: Say
) -> ModelFolder:
    """The folder is saved, and can translate."""
    folder = ModelFolder(settings.method, inputs.lexicons, pairs=inputs.pairs)
    with StopSignals() as signals:
        if settings.method != "word-by-word":
            from anchorkit.pipeline.statistical import train_statistical

            folder.statistical = train_statistical(
                inputs, settings.seed, deadline, say, lambda: bool(signals.received)
            )
        folder.save(out)
    if signals.received:
        say(f"Stopped early. The model so far is in {out}. The same command trains it afresh.")
        raise exit_for(signals.received)
    return folder
