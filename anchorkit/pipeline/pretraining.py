"""The stage in which the encoder alone learns to fill in masked pieces."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from anchorkit.model.files import ENCODER
from anchorkit.model.network import save_weights
from anchorkit.pipeline.prepared import Prepared
from anchorkit.pipeline.settings import Settings
from anchorkit.pipeline.supervisor import Stage
from anchorkit.team import Team
from anchorkit.text.segments import segments
from anchorkit.training.initialise import (
    start_decoder_from_encoder,
)
from anchorkit.training.masked import HeldOutPieces, Masking, masked_loss
from anchorkit.training.methods import Materials
from anchorkit.training.objectives import Objective
from anchorkit.training.recipe import MAX_SENTENCE
from anchorkit.training.texts import Texts


def pretraining_stage(
    prepared: Prepared,
    materials: Materials,
    texts: dict[str, Texts],
    settings: Settings,
    out: Path,
    team: Team,
) -> Stage:
    model, recipe, read = materials.model, prepared.recipe, texts.get("pretraining", texts["text"])
    held_out = {
        code: [ids for line in lines for ids in segments(line, prepared.vocabulary, MAX_SENTENCE)]
        for code, lines in prepared.held_out.items()
    }

    def finish() -> None:
        if settings.pretrain == "xlm":
            start_decoder_from_encoder(model)
        team.led(lambda: save_weights(model, prepared.vocabulary, out / ENCODER))

    objectives: list[Objective] = [Masking(text, recipe.stream) for text in read]
    judge = HeldOutPieces(model, read, held_out, recipe.stream)
    # Only a few of its tokens are targets, and there is no decoder to pay for.
    larger = replace(recipe, batch_tokens=3 * recipe.batch_tokens)
    return Stage("pretraining", larger, objectives, partial(masked_loss, model), judge, finish)
