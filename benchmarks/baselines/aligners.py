"""Other word aligners, each as a whole command: `python aligners.py NAME BITEXT FOLDER`.

Each leaves its links in FOLDER, in one file for each direction or one for both.
"""

import sys
from pathlib import Path


def eflomal(bitext, folder, prefix=0):
    from eflomal import Aligner

    sources, targets = zip(*_pairs(bitext), strict=True)
    aligner = Aligner(source_prefix_len=prefix, target_prefix_len=prefix)
    aligner.align(sources, targets, str(folder / "forward.links"), str(folder / "reverse.links"))


def eflomal_stems(bitext, folder):
    eflomal(bitext, folder, prefix=4)


def fast_align(bitext, folder):
    """SYSTRAN's packaging of it, with the options of `-d -o -v`."""
    import systran_align

    tables = str(folder / "forward.table"), str(folder / "reverse.table")
    systran_align.generate_alignment_probabilities(
        str(bitext), *tables, favor_diagonal=True, optimize_tension=True, variational_bayes=True
    )
    sides = ([sentence.split() for sentence in side] for side in zip(*_pairs(bitext), strict=True))
    with open(folder / "both.links", "w") as file:
        for result in systran_align.Aligner(*tables).align_batch(*sides):
            print(*(f"{i}-{j}" for i, j in result["alignments"]), file=file)


def _pairs(bitext):
    with open(bitext, encoding="utf-8") as file:
        return [line.rstrip("\n").split("|||") for line in file]


# By name: the module that it needs, and how to run it.
PEERS = {
    "eflomal": ("eflomal", eflomal),
    "eflomal on stems": ("eflomal", eflomal_stems),
    "fast_align": ("systran_align", fast_align),
}

if __name__ == "__main__":
    PEERS[sys.argv[1]][1](*map(Path, sys.argv[2:]))
