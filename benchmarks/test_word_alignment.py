"""`anchorkit align words` beside other aligners, start-up included: time, errors and memory."""

import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from itertools import islice

import numpy as np
import pytest

from anchorkit.text.lines import read_lines
from benchmarks.baselines import aligners
from benchmarks.peak_memory import run_command

TUNING_PAIRS = 150  # The defaults were chosen on so many pairs of the Hansards gold.


def invented(path, pairs):
    """Write a cipher with Zipf's frequencies, swaps and inserted words. Returns the first links."""
    rng, gold = np.random.default_rng(0), []
    with open(path, "w") as file:
        for number, length in enumerate(rng.integers(3, 21, pairs)):
            words = rng.zipf(1.3, length + 1) % 1_000_003 * 2_654_435_761 % 2**24
            order = np.argsort(np.arange(length) + rng.normal(0, 0.6, length)).tolist()
            order.insert(rng.integers(length), length)  # The source lacks the last word.
            source = (f"{word:x}" for word in words[:-1].tolist())
            target = (f"{word ^ 0xA5A5A5:X}x" for word in words[order].tolist())
            print(*source, "|||", *target, file=file)
            if number < 1000:
                gold.append(" ".join(f"{i}-{j}" for j, i in enumerate(order) if i < length))
    return gold


def error_rate(found, gold):
    """Och and Ney's AER, in percent. In the gold, `i-j` is a sure link and `ipj` a possible one."""
    right = size = 0
    for links, line in zip(found, gold, strict=True):
        sure = {link for link in line.split() if "-" in link}
        right += len(links & sure) + len(links & set(line.replace("p", "-").split()))
        size += len(links) + len(sure)
    return 100 * (1 - right / size)


def intersected(folder, pairs):
    files = [islice(read_lines(path), pairs) for path in folder.glob("*.links")]
    return [set.intersection(*(set(x.split()) for x in row)) for row in zip(*files, strict=True)]


def run(compare, title, bitext, gold, peers):
    """Returns the table's row, and each aligner's links for the pairs that have gold ones."""
    peers = [name for name in peers if find_spec(aligners.PEERS[name][0])]
    folders = {name: bitext.parent / name for name in ["anchorkit", *peers]}
    for folder in folders.values():
        folder.mkdir()
    peaks = []

    def ours():
        output = folders["anchorkit"] / "both.links"
        peaks.append(run_command("align", "words", bitext, "--output", output))

    def peer(name):
        subprocess.run([sys.executable, aligners.__file__, name, bitext, folders[name]], check=True)

    pairs = sum(1 for _ in read_lines(bitext))
    others = {name: partial(peer, name) for name in peers}
    result = compare(f"align words, {title}", ours, others, pairs, "pairs", 1, warm_up=False)
    found = {name: intersected(folder, len(gold)) for name, folder in folders.items()}
    result.notes["peak MiB"] = max(peaks)
    result.notes["AER"] = "; ".join(f"{n} {error_rate(f, gold):.1f}" for n, f in found.items())
    return result, found


@pytest.mark.parametrize(
    ("pairs", "peers"),
    [
        (5000, ["eflomal", "fast_align"]),
        pytest.param(100_000, [], marks=pytest.mark.full),
        pytest.param(1_000_000, [], marks=pytest.mark.full),
    ],
)
def test_invented_text(compare, tmp_path, pairs, peers):
    gold = invented(tmp_path / "bitext", pairs)
    run(compare, f"{pairs:,} invented pairs", tmp_path / "bitext", gold, peers)


def test_real_text(compare, request, tmp_path):
    path, gold_path = map(request.config.getoption, ("--bitext", "--gold-links"))
    if not (path and gold_path):
        pytest.skip("needs --bitext and --gold-links")
    bitext, gold = tmp_path / "bitext", list(read_lines(gold_path))
    bitext.write_text("".join(line + "\n" for line in read_lines(path)), "utf-8")
    result, found = run(compare, path.name, bitext, gold, aligners.PEERS)
    if rest := gold[TUNING_PAIRS:]:
        rates = (f"{n} {error_rate(f[TUNING_PAIRS:], rest):.1f}" for n, f in found.items())
        result.notes[f"after the first {TUNING_PAIRS}"] = "; ".join(rates)
