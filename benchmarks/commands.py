"""Times every command in a fresh process, on a few lines, a usual text and ten times that. Linux.

python -m benchmarks.commands --bitext FILE --dictionary FILE --network DIR --statistical DIR

The bitext has 100,000 lines of `English ||| French`, and the rest are fr-en. The statistical model
is one of the default method.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from anchorkit.text.lines import encode_lines, read_lines

FEW = 10  # Lines. So few that the time is all start-up.
_TEXTS = "--text fr=fr --text en=other.en"
_GIVEN = f"{_TEXTS} --dictionary fr-en={{dictionary}}"
_FILES = "--to en --input fr --output out"
# The usual number of lines, and the arguments. A command may read what an earlier one wrote.
COMMANDS = {
    "`translate`, network": (300, f"translate {{network}} {_FILES}"),
    "`translate`, network, beam 4": (200, f"translate {{network}} {_FILES} --beam 4"),
    "`translate`, statistical": (1000, f"translate {{statistical}} {_FILES} --system statistical"),
    "`translate`, rescored": (300, f"translate {{statistical}} {_FILES} --system rescored"),
    "`train`, word by word": (5000, f"train {_GIVEN} --method word-by-word --out words"),
    "`translate`, word by word": (5000, f"translate words {_FILES}"),
    "`train`, statistical": (1000, f"train {_GIVEN} --method statistical --out phrases"),
    "`decipher`": (1000, f"decipher {_GIVEN} --to en"),
    "`report`": (1000, f"report {{statistical}} {_TEXTS} --output report.html"),
    "`export`": (300, "export {network} --to en --out exported"),
    "`ExportedTranslator`": (300, ""),
    "`anchor`": (5000, "anchor --dictionary fr-en={dictionary} --input fr"),
    "`dictionary`": (5000, f"dictionary {_GIVEN}"),
    "`evaluate`": (5000, "evaluate --to en --reference en --input other.en"),
    "`align words`": (5000, "align words pairs"),
    "`align sentences`": (5000, "align sentences --text fr=fr --text en=en"),
    "`lm estimate`": (5000, "lm estimate other.en --output lm"),
    "`lm convert`, to .gz": (5000, "lm convert lm --output lm.gz"),
    "`lm score`": (5000, "lm score lm --input en"),
    "`lm perplexity`": (5000, "lm perplexity lm --input en"),
    "`lm unscramble`": (5000, "lm unscramble lm --input bags"),
    "`analyze coverage`": (5000, f"analyze coverage {_GIVEN}"),
    "`analyze induce`": (1000, f"analyze induce {_TEXTS} --output induced.tsv"),
    "`analyze words`": (300, f"analyze words {{network}} {_TEXTS}"),
    "`analyze picture`": (300, f"analyze picture {{network}} {_TEXTS} --output words.png"),
    "`analyze layers`": (300, "analyze layers {network} --parallel fr=fr --parallel en=en"),
}
_EXPORTED = "anchorkit.ExportedTranslator('exported').translate(open('fr', encoding='utf-8'))"
# The peak that wait4 gives would count the parent's memory too.
_REPORT = """
import atexit, sys, anchorkit.cli
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
"""


@cache
def inputs(bitext, size, scratch):
    """A folder of files with this many lines. `other.en` doesn't translate `fr`."""
    folder, pairs = Path(scratch, str(size)), list(read_lines(bitext))
    english, french = zip(*(pair.split(" ||| ") for pair in pairs[:size]), strict=True)
    files = {
        "pairs": pairs[:size],
        "en": english,
        "fr": french,
        "other.en": [pair.split(" ||| ")[0] for pair in pairs[-size:]],
        "bags": [" ".join(line.split()[:8]) for line in english],
    }
    folder.mkdir()
    for name, lines in files.items():
        (folder / name).write_bytes(encode_lines(lines))
    return folder


def measure(arguments, folder):
    """CPU seconds and peak memory."""
    script = _REPORT + ("anchorkit.cli.main()" if arguments else _EXPORTED)
    with open(folder / "log", "wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-c", script, *arguments],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=log,
        )
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) == 2 and folder.name == str(FEW):
        return "Too little text"
    if status:
        sys.exit((folder / "log").read_text("utf-8"))
    peak = int(re.search(rb"VmHWM:\s+(\d+)", (folder / "log").read_bytes())[1]) >> 10
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {peak:,} MiB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("bitext", "dictionary", "network", "statistical"):
        parser.add_argument(f"--{name}", type=os.path.abspath, required=True)
    parser.add_argument("--only", default="", help="a pattern for the names of the rows")
    options = parser.parse_args()

    print(f"| Command | N | {FEW} lines | N lines | 10 N lines |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, (usual, template) in COMMANDS.items():
            if re.search(options.only, name):
                arguments = [word.format(**vars(options)) for word in shlex.split(template)]
                folders = (inputs(options.bitext, n, scratch) for n in (FEW, usual, 10 * usual))
                cells = [measure(arguments, folder) for folder in folders]
                print("|", " | ".join([name, f"{usual:,}", *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
