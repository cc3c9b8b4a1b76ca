"""The first stage for a network: its recipe, vocabulary and stored corpora. It is done once."""

import json
import math
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.dictionary.trained import TrainedPairs
from anchorkit.embeddings import WordVectors, map_vectors
from anchorkit.embeddings.pieces import piece_vectors
from anchorkit.errors import InputError
from anchorkit.files import replacing, write_bytes, write_json
from anchorkit.kernels.noise import Noise
from anchorkit.model.files import VOCABULARY
from anchorkit.model.folder import ModelFolder
from anchorkit.pipeline.corpora import store_parallel, store_text
from anchorkit.pipeline.inputs import Inputs, Lines
from anchorkit.pipeline.output import PREPARED
from anchorkit.pipeline.settings import Settings
from anchorkit.pipeline.teaching import Teacher
from anchorkit.progress import Say
from anchorkit.text.corpus import Corpus
from anchorkit.text.survey import Survey
from anchorkit.text.vocabulary import Vocabulary
from anchorkit.training.recipe import Recipe

_VECTORS = "vectors.npy"


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe
    vocabulary: Vocabulary
    anchors: dict[str, Lexicon]  # The network's, by target language, in the order of the tags.
    held_out: Lines  # To judge checkpoints by.
    samples: Lines | None  # Of each text, unless the held-out lines are a dev set.
    # By role: "text", and maybe "parallel", "pretraining" and each language's `lesson_role`.
    corpora: dict[str, dict[str, Corpus]]
    vectors: np.ndarray | None  # A start for the embeddings, from mapped word vectors.
    pairs: TrainedPairs | None

    @staticmethod
    def is_in(scratch: Path) -> bool:
        return (scratch / PREPARED).exists()

    @classmethod
    def load(cls, scratch: Path) -> "Prepared":
        index = json.loads((scratch / PREPARED).read_bytes())
        folder = ModelFolder.load(scratch)
        corpora = {
            role: {code: Corpus.open(scratch / f"{role}.{code}") for code in folder.lexicons}
            for role in index["roles"]
        }
        return cls(
            Recipe(**{**index["recipe"], "noise": Noise(**index["recipe"]["noise"])}),
            Vocabulary((scratch / VOCABULARY).read_bytes()),
            folder.lexicons,
            index["held_out"],
            index["samples"],
            corpora,
            np.load(scratch / _VECTORS) if (scratch / _VECTORS).exists() else None,
            folder.pairs,
        )


def lesson_role(code: str) -> str:
    """Of the pairs whose side in this language is real, and whose other side a teacher wrote."""
    return f"lesson-{code}"


def prepare(
    inputs: Inputs,
    held_out: Lines,
    teacher: Teacher | None,
    settings: Settings,
    on_gpu: bool,
    scratch: Path,
    say: Say,
) -> None:
    surveys, extra = inputs.surveys, inputs.pretrain_text
    every_survey = [*surveys.values(), *(survey for _, survey in extra.values())]
    every_survey += map(Survey.of, (inputs.parallel or {}).values())
    words = sum(survey.words for survey in every_survey)
    if settings.pretrained:
        languages, preset, vocabulary = inherit(settings, list(surveys))
        recipe = settings.choose_recipe(words, on_gpu, preset)
    else:
        languages, recipe = list(surveys), settings.choose_recipe(words, on_gpu)
        forms = sum((survey.forms for survey in every_survey), Counter[str]())
        vocabulary = Vocabulary.learn(forms, recipe.pieces)

    roles = ["text", *["pretraining"] * bool(extra), *["parallel"] * bool(inputs.parallel)]
    for code, survey in surveys.items():
        texts, excluded = [(inputs.paths[code], survey)], [] if inputs.dev else held_out[code]
        say(f"Text {code}: " + store_text(texts, excluded, vocabulary, scratch / f"text.{code}"))
        if extra:
            texts += [extra[code]] if code in extra else []
            stored = store_text(texts, excluded, vocabulary, scratch / f"pretraining.{code}")
            say(f"Pretraining text {code}: {stored}")
    if inputs.parallel:
        say("Parallel text: " + store_parallel(inputs.parallel, vocabulary, scratch / "parallel"))
    if settings.embeddings in ("swet", "uwet"):
        with replacing(scratch / _VECTORS) as file:
            np.save(file, _mapped_vectors(inputs, settings, vocabulary))

    anchors = {to: inputs.lexicons[to] if settings.anchors else Lexicon({}) for to in languages}
    if teacher:
        say("The statistical system is translating the texts, for the network to learn from.")
        most = (settings.steps or math.inf) * recipe.batch_tokens
        for code, sides in teacher.lessons(inputs, held_out, vocabulary, most).items():
            roles.append(lesson_role(code))
            stored = store_parallel(sides, vocabulary, scratch / roles[-1])
            say(f"The statistical system's translation of the {code} text: {stored}")
        anchors |= teacher.anchors(recipe.rare)
    ModelFolder(settings.method, anchors, pairs=inputs.pairs).save(scratch)
    write_bytes(scratch / VOCABULARY, vocabulary.serialised)
    samples = None if inputs.dev else {code: survey.sample for code, survey in surveys.items()}
    index = {"roles": roles, "held_out": inputs.dev or held_out, "samples": samples}
    write_json(scratch / PREPARED, {"recipe": asdict(recipe), **index})


def inherit(settings: Settings, languages: list[str]) -> tuple[list[str], str, Vocabulary]:
    """The languages' order, the preset and the vocabulary that a pretrained encoder needs."""
    path = Path(settings.pretrained or "")
    folder = ModelFolder.load(path, "network")
    preset = folder.training.get("recipe", {}).get("preset")
    if not folder.network or set(folder.lexicons) != set(languages):
        raise InputError(f"{path}: it isn't a network for {' and '.join(languages)}.")
    if (folder.method != "unmt") != settings.anchors:
        raise InputError(f"{path}: it was pretrained for {folder.method}, not {settings.method}.")
    if settings.preset not in (None, preset):
        raise InputError(f"{path}: its preset is {preset}. Leave out --preset.")
    return list(folder.lexicons), preset, folder.network.vocabulary


def _mapped_vectors(inputs: Inputs, settings: Settings, vocabulary: Vocabulary) -> np.ndarray:
    (first, first_survey), (second, second_survey) = inputs.surveys.items()
    source, target = map_vectors(
        WordVectors.of_text(inputs.paths[first], first_survey, settings.seed),
        WordVectors.of_text(inputs.paths[second], second_survey, settings.seed),
        inputs.dictionaries[second] if settings.embeddings == "swet" else None,
        settings.seed,
    )
    return piece_vectors([(source, first_survey), (target, second_survey)], vocabulary).numpy()
