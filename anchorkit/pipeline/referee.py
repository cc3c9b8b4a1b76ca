"""Decides, for each direction, how much say a network has earned beside its teacher."""

from anchorkit.evaluation.criteria import Translate, bleu, remembering
from anchorkit.model.choice import Choice
from anchorkit.pipeline.inputs import Lines
from anchorkit.translator import Translator

# The BLEU of the network's translations against its teacher's.
_LEAST_AGREEMENT, _FULL_AGREEMENT = 20, 60
_LEAST_WEIGHT, _FULL_WEIGHT = 0.2, 0.8  # Less would change too little to be worth the time.
_FEWEST_LINES = 100  # On fewer, the network could beat its teacher by luck.


class Referee:
    """`lines` are held out from the network. They translate each other if `are_parallel`."""

    def __init__(self, translator: Translator, lines: Lines, are_parallel: bool) -> None:
        self.translator, self.lines, self.are_parallel = translator, lines, are_parallel
        self.teacher = remembering(translator.using("statistical").translate)

    def choose(self, network: Translate, source: str, to: str) -> Choice:
        lines = self.lines[source]
        agreement = bleu(network(lines, to), self.teacher(lines, to), to)
        earned = _FULL_WEIGHT * min(1, agreement / _FULL_AGREEMENT) ** 3
        weight = round(max(_LEAST_WEIGHT, earned), 3)

        # Without a dev set, the test is to restore real text from the teacher's translation of it.
        # The teacher has learnt from those very lines, so only a far better network passes.
        wanted = self.lines[to]
        given = lines if self.are_parallel else self.teacher(wanted, source)
        alone, teacher = (bleu(way(given, to), wanted, to) for way in (network, self.teacher))
        if alone > teacher and len(wanted) >= _FEWEST_LINES:
            rescoring = self.translator.using("rescored", weight)
            if alone >= (rescored := bleu(rescoring.translate(given, to), wanted, to)):
                test = "On the dev set" if self.are_parallel else "In restoring held-out text"
                reason = f"{test} it scores {alone:.1f} BLEU, against {rescored:.1f} for rescoring."
                return Choice("network", weight, reason)
        elif agreement < _LEAST_AGREEMENT:
            reason = (
                f"The network hasn't earned a say: it agrees with its teacher by {agreement:.0f} "
                f"BLEU, and needs {_LEAST_AGREEMENT}. It may with more time."
            )
            return Choice("statistical", weight, reason)
        return Choice(
            "rescored", weight, f"The network's weight is {weight:.2f}, of at most {_FULL_WEIGHT}."
        )
