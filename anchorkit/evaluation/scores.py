"""BLEU and chrF, by sacreBLEU."""

from collections.abc import Iterable
from dataclasses import dataclass

from sacrebleu.metrics import BLEU, CHRF

from anchorkit.errors import InputError
from anchorkit.text.languages import primary_code

# Japanese and Korean have tokenisers of their own in sacreBLEU, but those need MeCab.
_TOKENISERS = {
    **dict.fromkeys(["zh", "zho", "chi", "cmn", "yue"], "zh"),
    **dict.fromkeys(["ja", "jpn", "th", "tha", "lo", "lao", "km", "khm", "my", "mya"], "char"),
}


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
    bleu, chrf = (metric.corpus_score(translations, [references]).score for metric in metrics)
    return Scores(bleu, chrf, *(str(metric.get_signature()) for metric in metrics))


def bleu_metric(language: str) -> BLEU:
    return BLEU(tokenize=_TOKENISERS.get(primary_code(language), "13a"), force=True)
