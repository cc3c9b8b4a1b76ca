"""Time and memory for `train` to read two texts, store them, and make its first update."""

import os

import numpy as np
import pytest

from benchmarks.peak_memory import run_command

WORDS, ENTRIES, WORDS_IN_LINE, BLOCK = 1_000_000, 20_000, 12, 100_000


def write_text(path, lines, consonants, seed):
    """Zipf-distributed words, so that new ones keep coming as in real text. Returns the words."""
    random = np.random.default_rng(seed)
    syllables = np.array([c + v for c in consonants for v in "aeiou"], object)
    ranks = np.arange(WORDS)
    words = np.full(WORDS, "", object)
    for place in len(syllables) ** np.arange(4):
        words += np.where(ranks >= place - 1, syllables[ranks // place % len(syllables)], "")
    with open(path, "w") as file:
        for _ in range(lines // BLOCK):
            rows = words[(WORDS ** random.random((BLOCK, WORDS_IN_LINE))).astype(int) - 1]
            file.writelines(" ".join(row).capitalize() + ".\n" for row in rows.tolist())
    return words


@pytest.mark.full
@pytest.mark.parametrize("lines", [10**6, 10**7])
def test_preparation(compare, tmp_path, lines):
    first = write_text(tmp_path / "a", lines // 2, "bdfgklmn", 0)
    second = write_text(tmp_path / "b", lines // 2, "hjprstvz", 1)
    entries = (f"{a}\t{b}\n" for a, b in zip(first[:ENTRIES], second[:ENTRIES], strict=True))
    (tmp_path / "entries").write_text("".join(entries))
    flags = [f"--text={code}={tmp_path / code}" for code in "ab"]
    flags += [f"--dictionary=a-b={tmp_path / 'entries'}", f"--out={tmp_path / 'model'}"]
    peaks = []

    def command():
        peaks.append(run_command("train", *flags, "--method=at", "--steps=1", "--device=cpu"))

    before = os.times().children_user
    result = compare(f"prepare {lines:,} lines", command, {}, lines, "lines", 1, warm_up=False)
    result.notes["peak MiB"] = peaks[0]
    result.notes["user CPU s"] = round(os.times().children_user - before)
