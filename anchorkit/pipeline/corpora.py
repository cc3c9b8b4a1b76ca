"""Stores a text for training, less a few lines that are held out to judge checkpoints."""

from itertools import islice
from pathlib import Path

import numpy as np

from anchorkit.errors import InputError
from anchorkit.text.corpus import Corpus
from anchorkit.text.lines import PathLike, read_lines
from anchorkit.text.segments import segments
from anchorkit.text.survey import Survey
from anchorkit.text.vocabulary import Vocabulary
from anchorkit.training.recipe import MAX_SENTENCE

MIN_LINES = 10
_HELD_OUT_LINES, _HELD_OUT_CHARACTERS = 300, 24_000


def choose_held_out(path: PathLike, survey: Survey) -> list[str]:
    """Evenly spaced lines, about one in twenty at most."""
    lines = [line for line in dict.fromkeys(survey.sample) if line.strip()]
    if len(lines) < MIN_LINES:
        raise InputError(
            f"{path}: it has only {len(lines)} different lines. Training needs {MIN_LINES}, and "
            "thousands to do well. Put one sentence on each line, or use --method word-by-word."
        )
    mean_size = sum(map(len, lines)) / len(lines)
    count = min(_HELD_OUT_LINES, len(lines) // 20, int(_HELD_OUT_CHARACTERS / mean_size))
    return lines[:: len(lines) // max(1, count)][: max(1, count)]


def store_text(
    path: PathLike, survey: Survey, held_out: list[str], vocabulary: Vocabulary, stem: Path
) -> Corpus:
    excluded = set(held_out)
    lines = (line for line in islice(read_lines(path), survey.lines) if line not in excluded)
    sentences = (ids for line in lines for ids in segments(line, vocabulary, MAX_SENTENCE))
    return Corpus.store(sentences, stem)


def usual_longest(corpus: Corpus) -> int:
    """The length that all but a few sentences keep within."""
    return max(24, int(np.quantile(np.diff(corpus.offsets[:1_000_000]), 0.999)))
