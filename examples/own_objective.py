"""Adds an objective to anchored training, without editing the library. Run it with a folder."""

import sys
from dataclasses import dataclass

import anchorkit
from anchorkit.demo import EXAMPLE
from anchorkit.training.methods import Materials
from anchorkit.training.texts import Text


@dataclass
class Unanchor:
    """Restore a sentence from its anchored form, which teaches the dictionary backwards."""

    anchored: Text
    plain: Text

    def share(self, progress: float) -> float:
        return 0.5 * (1 - progress)  # 1 is as many updates as one back-translation gets.

    def pairs(self, tokens: int) -> anchorkit.Pairs:
        sentences = self.plain.draw(tokens)
        source, target = self.anchored.batch(sentences), self.plain.batch(sentences)
        return anchorkit.Pairs.of(source, target, self.anchored.language, self.plain.language)


def objectives(materials: Materials) -> list[Unanchor]:
    texts = materials.texts
    return [Unanchor(texts.anchored[code], texts.plain[code]) for code in texts.plain]


def main(out: str, steps: int = 1000) -> anchorkit.Translator:
    return anchorkit.train(
        text={"fr": EXAMPLE / "mono.fr", "en": EXAMPLE / "mono.en"},
        dictionaries={"fr-en": EXAMPLE / "dict.fr-en.tsv"},
        out=out,
        method="at",
        objectives=objectives,
        steps=steps,
    )


if __name__ == "__main__":
    print(main(sys.argv[1]).translate(["Le chat dort."], to="en")[0])
