"""The neural methods. Each is a list of objectives for the one loop."""

import math
from dataclasses import dataclass

from anchorkit.decoding.greedy import GreedyDecoder
from anchorkit.model.transformer import Transformer
from anchorkit.text.vocabulary import Vocabulary
from anchorkit.training.objectives import (
    BackTranslation,
    CrossView,
    Denoising,
    During,
    Objective,
    Supervised,
)
from anchorkit.training.recipe import Recipe
from anchorkit.training.texts import Texts


@dataclass(frozen=True)
class Materials:
    """What objectives are made from."""

    model: Transformer
    vocabulary: Vocabulary
    decoder: GreedyDecoder
    recipe: Recipe
    texts: Texts


def mutual_back_translation(materials: Materials, until: float = math.inf) -> list[Objective]:
    """In each view, two texts teach each other. That is AT, or without anchors UNMT.

    From `until` on, only the translations that yield real text are still trained.
    """
    texts = materials.texts
    objectives: list[Objective] = []
    for own, other in texts.directions:
        restoring = BackTranslation(own, other.language, materials.decoder)
        objectives.append(Denoising(own, materials.recipe.noise))
        objectives.append(restoring if own in texts.plain.values() else During(restoring, 0, until))
    return objectives


def biview(materials: Materials) -> list[Objective]:
    """Once the views are joined, each learns from its own back-translations and the other's."""
    views, joined = materials.texts.views, materials.recipe.cross_from
    crossing = (CrossView(own, other, materials.decoder) for own, other in (views, views[::-1]))
    return [*mutual_back_translation(materials, joined), *(During(c, joined) for c in crossing)]


def supervised(parallel: Texts, texts: Texts) -> list[Objective]:
    """A few pairs get more than their part of the updates, but never more than a text does."""
    pairs, sentences = (min(len(text.corpus) for text in group) for group in (parallel, texts))
    weight = min(1, math.sqrt(pairs / sentences))
    return [Supervised(source, target, weight) for source, target in parallel.directions]


METHODS = {"at": mutual_back_translation, "biview": biview, "unmt": mutual_back_translation}
