"""BLEU and chrF, by sacreBLEU."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from anchorkit.errors import InputError
from anchorkit.text.languages import primary_code

# Japanese and Korean have tokenisers of their own in sacreBLEU, but those need MeCab.
_TOKENISERS = {
    **dict.fromkeys(["zh", "zho", "chi", "cmn", "yue"], "zh"),
    **dict.fromkeys(["ja", "jpn", "th", "tha", "lo", "lao", "km", "khm", "my", "mya"], "char"),
}
_RESAMPLINGS = 400
_BLOCK = 200  # Lines.


@dataclass(frozen=True)
class Scores:
    bleu: float
    chrf: float
    bleu_signature: str
    chrf_signature: str

    def __str__(self) -> str:
        return (
            f"BLEU {self.bleu:.1f}  {self.bleu_signature}\n"
            f"chrF {self.chrf:.1f}  {self.chrf_signature}"
        )


def evaluate(translations: Iterable[str], references: Iterable[str], language: str) -> Scores:
    """Score cased, detokenised translations into `language`, against one reference each."""
    if isinstance(translations, str) or isinstance(references, str):
        raise InputError("Give evaluate lists of lines, not strings.")
    translations, references = list(translations), list(references)
    if len(translations) != len(references) or not references:
        raise InputError(
            f"There are {len(translations)} translations and {len(references)} references. "
            "Give one reference for each translation, and at least one of each."
        )
    metrics = bleu_metric(language), CHRF()
    bleu, chrf = (_score(metric, translations, references) for metric in metrics)
    return Scores(bleu, chrf, *(str(metric.get_signature()) for metric in metrics))


def bleu_range(
    translations: list[str], references: list[str], language: str
) -> tuple[float, float]:
    """Where BLEU lies in 95% of resamplings of the lines."""
    metric = bleu_metric(language)
    lines = (metric.corpus_score([a], [[b]]) for a, b in zip(translations, references, strict=True))
    counts = np.array([[*s.counts, *s.totals, s.sys_len, s.ref_len] for s in lines])
    even = np.full(len(counts), 1 / len(counts))
    draws = np.random.default_rng(0).multinomial(len(counts), even, _RESAMPLINGS)
    scores = [
        BLEU.compute_bleu(row[:4], row[4:8], row[8], row[9], metric.smooth_method).score
        for row in (draws @ counts).tolist()
    ]
    low, high = np.percentile(scores, [2.5, 97.5]).tolist()
    return low, high


def _score(metric: BLEU | CHRF, translations: list[str], references: list[str]) -> float:
    """The steps of `corpus_score`, which would hold every reference's n-grams at once."""
    counts = []
    for start in range(0, len(references), _BLOCK):
        block = slice(start, start + _BLOCK)
        counts += metric._extract_corpus_statistics(translations[block], [references[block]])
    return metric._aggregate_and_compute(counts).score


def bleu_metric(language: str) -> BLEU:
    return BLEU(tokenize=_TOKENISERS.get(primary_code(language), "13a"), force=True)
