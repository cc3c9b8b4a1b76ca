"""Test BLEU of `--method statistical` on the first lines of a task's texts, as a Markdown table.

python -m benchmarks.text_size TASK LINES...
"""

import sys
import tempfile
from itertools import islice
from pathlib import Path

import anchorkit
from anchorkit.text.lines import encode_lines, read_lines
from benchmarks.paper_task import Task


def scores(task: Task, lines: int) -> list[float]:
    text = {code: task.work / code for code in task.text}
    for code, path in text.items():
        path.write_bytes(encode_lines(list(islice(read_lines(task.text[code]), lines))))
    model = task.work / "model"
    translator = anchorkit.train(text, task.dictionaries("real"), model, method="statistical")
    test = {code: task.lines("test", code) for code in text}
    return [
        anchorkit.evaluate(translator.translate(test[source], to), test[to], to).bleu
        for source, to in task.directions
    ]


def main(folder: str, *sizes: str) -> None:
    print("| Lines | Into English | From English |\n|--:|--:|--:|")
    for lines in map(int, sizes):
        with tempfile.TemporaryDirectory() as work:
            there, back = scores(Task(Path(folder), Path(work)), lines)
        print(f"| {lines:,} | {there:.1f} | {back:.1f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
