"""A task folder, and the dictionaries that the paper's tables derive from it."""

from dataclasses import dataclass, replace
from pathlib import Path

import anchorkit
from anchorkit.dictionary.writing import write_tsv
from anchorkit.text.lines import read_lines

# MUSE's split: a dictionary's first 5,000 words to train on, and the next 1,500 to test.
SEEN, UNSEEN = 5000, 1500


@dataclass(frozen=True)
class Task:
    folder: Path
    work: Path

    def _named(self, pattern: str) -> dict[str, Path]:
        return {path.name.split(".")[1]: path for path in sorted(self.folder.glob(pattern))}

    @property
    def text(self) -> dict[str, Path]:
        return self._named("mono.*")

    @property
    def languages(self) -> list[str]:
        """As in the paper, English comes second."""
        return sorted(self.text, key=lambda code: code == "en")

    @property
    def directions(self) -> list[tuple[str, str]]:
        first, second = self.languages
        return [(first, second), (second, first)]

    def lines(self, split: str, language: str) -> list[str]:
        return list(read_lines(self.folder / f"{split}.{language}"))

    def dictionaries(self, kind: str) -> dict[str, Path]:
        """`kind` is none, real, artificial, seen or unseen."""
        if kind in ("none", "real"):
            return self._named("dict.*") if kind == "real" else {}
        ways = self.directions if kind == "artificial" else self.directions[:1]
        return {f"{a}-{b}": self.work / f"{kind}.{a}-{b}.tsv" for a, b in ways}

    def write_artificial(self) -> None:
        for pair, path in self.dictionaries("artificial").items():
            if not path.exists():
                text = {code: self.text[code] for code in pair.split("-")}
                write_tsv(anchorkit.induce_dictionary(text), path)

    def write_split(self) -> None:
        """A dictionary of under 6,500 words is split in the same proportion."""
        given, pair = self.dictionaries("real"), "-".join(self.languages)
        name = pair if pair in given else next(iter(given))
        whole = anchorkit.read_dictionary(given[name], *name.split("-"))
        whole = whole if name == pair else whole.inverse()
        words = list(dict.fromkeys(word for word, _ in whole.pairs))[: SEEN + UNSEEN]
        cut = len(words) * SEEN // (SEEN + UNSEEN)
        for kind, kept in (("seen", set(words[:cut])), ("unseen", set(words[cut:]))):
            part = replace(whole, pairs=[(a, b) for a, b in whole.pairs if a in kept])
            write_tsv(part, self.dictionaries(kind)[pair])
