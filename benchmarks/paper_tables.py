"""Our version of Tables 2 to 5 of Duan et al. 2020, for one task.

    python -m benchmarks.paper_tables TASK WORK [--steps N] [--jobs N]

TASK holds mono.LANG*, dict.SRC-TGT* and test.LANG. WORK gets a model for each row, and tables.md.
The same command again goes on from where it stopped.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import torch

import anchorkit
from benchmarks.paper_task import Task

# Each run's dictionary, and its options.
RUNS = {
    "words": ("real", {"method": "word-by-word"}),
    "words-artificial": ("artificial", {"method": "word-by-word"}),
    "unmt": ("none", {"method": "unmt"}),
    "swet": ("real", {"method": "unmt", "embeddings": "swet"}),
    "uwet": ("none", {"method": "unmt", "embeddings": "uwet"}),
    "at": ("real", {"method": "at"}),
    "biview": ("real", {"method": "biview"}),
    "xlm": ("none", {"method": "unmt", "pretrain": "xlm"}),
    "acp-at": ("real", {"method": "at", "pretrain": "acp"}),
    "acp-biview": ("real", {"method": "biview", "pretrain": "acp"}),
    "swet-seen": ("seen", {"method": "unmt", "embeddings": "swet"}),
    "at-seen": ("seen", {"method": "at"}),
    "biview-seen": ("seen", {"method": "biview"}),
    "at-artificial": ("artificial", {"method": "at"}),
    "biview-artificial": ("artificial", {"method": "biview"}),
    "acp-at-quarter": ("real", {"method": "at", "pretrain": "acp", "dictionary_share": 0.25}),
    "acp-at-half": ("real", {"method": "at", "pretrain": "acp", "dictionary_share": 0.5}),
}

# Each table's rows, and the run behind each.
TABLE_2 = {
    "Word by word, artificial dictionary": "words-artificial",
    "Word by word, real dictionary": "words",
    "UNMT": "unmt",
    "UNMT + SWET": "swet",
    "UNMT + UWET": "uwet",
    "AT": "at",
    "Bi-view AT": "biview",
    "XLM + UNMT": "xlm",
    "ACP + AT": "acp-at",
    "ACP + Bi-view AT": "acp-biview",
}
TABLE_3 = {
    "UNMT + SWET": "swet-seen",
    "UNMT + UWET": "uwet",
    "AT": "at-seen",
    "Bi-view AT": "biview-seen",
}
TABLE_4 = {
    "AT, real dictionary": "at",
    "AT, artificial dictionary": "at-artificial",
    "Bi-view AT, real dictionary": "biview",
    "Bi-view AT, artificial dictionary": "biview-artificial",
}
TABLE_5 = {
    "XLM + UNMT": "xlm",
    "ACP + AT, a quarter of the dictionary": "acp-at-quarter",
    "ACP + AT, half of it": "acp-at-half",
    "ACP + AT, all of it": "acp-at",
}


def train(task: Task, name: str, network: dict, threads: int) -> None:
    torch.set_num_threads(threads)
    dictionary, options = RUNS[name]
    options = options if options["method"] == "word-by-word" else options | network

    def say(message: str) -> None:
        print(f"{name}: {message}", file=sys.stderr, flush=True)

    anchorkit.train(task.text, task.dictionaries(dictionary), task.work / name, say=say, **options)


@cache
def bleu(task: Task, name: str, split: str) -> list[str]:
    translator = anchorkit.Translator.load(task.work / name)
    scores = (
        anchorkit.evaluate(translator.translate(task.lines(split, a), b), task.lines(split, b), b)
        for a, b in task.directions
    )
    return [f"{score.bleu:.1f}" for score in scores]


def precision(task: Task, space: anchorkit.WordSpace) -> list[str]:
    try:
        found = space.precision(task.dictionaries("unseen"))
    except anchorkit.InputError:  # None of the held-out words is common enough in the text.
        return ["", "", "", "0"]
    return [*(f"{100 * share:.1f}" for share in found.at.values()), str(found.tested)]


def markdown(title: str, columns: list[str], rows: dict[str, list[str]]) -> str:
    cells = [["System", *columns], ["---", *["--:"] * len(columns)]]
    cells += [[name, *values] for name, values in rows.items()]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in cells)


def tables(task: Task, split: str) -> list[str]:
    def of_bleu(title: str, rows: dict[str, str]) -> str:
        scores = {name: bleu(task, run, split) for name, run in rows.items()}
        return markdown(title, [f"{a}→{b}" for a, b in task.directions], scores)

    text, to, seen = task.text, task.languages[1], task.dictionaries("seen")
    spaces = {
        "Word vectors, mapped without a dictionary": anchorkit.WordSpace.of_texts(text, to),
        "Word vectors, mapped with one": anchorkit.WordSpace.of_texts(text, to, seen),
    }
    for name, run in TABLE_3.items():
        spaces[name] = anchorkit.WordSpace.of_model(task.work / run, text, to, seen)
    precisions = {name: precision(task, space) for name, space in spaces.items()}
    return [
        of_bleu("Table 2: BLEU", TABLE_2),
        markdown("Table 3: new word pairs", ["P@1", "P@5", "P@10", "Words tested"], precisions),
        of_bleu("Table 4: a real or an artificial dictionary", TABLE_4),
        of_bleu("Table 5: the dictionary's size", TABLE_5),
    ]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", type=int, default=3500, help="updates for each network")
    parser.add_argument("--preset", default="tiny")
    parser.add_argument("--batch-tokens", type=int, default=1024)
    parser.add_argument("--split", default="test")
    parser.add_argument("--jobs", type=int, default=2, help="rows to train side by side")
    given = parser.parse_args(arguments)

    task = Task(given.task, given.work)
    if len(task.text) != 2 or not task.dictionaries("real"):
        parser.error(f"{task.folder} needs two mono.LANG files and a dict.SRC-TGT file")
    for language in task.languages:
        task.lines(given.split, language)  # Better to miss these now than after the training.
    task.work.mkdir(parents=True, exist_ok=True)
    task.write_split()
    task.write_artificial()

    overrides = {"batch_tokens": given.batch_tokens}
    network = {"preset": given.preset, "steps": given.steps, "overrides": overrides}
    threads = max(1, torch.get_num_threads() // given.jobs)
    with ProcessPoolExecutor(given.jobs, get_context("spawn")) as pool:
        list(pool.map(partial(train, task, network=network, threads=threads), RUNS))

    heading = (
        f"# {task.folder.name}, {given.split}\n\nEach network is `{given.preset}`, after "
        f"{given.steps:,} updates of {given.batch_tokens:,} tokens.\n"
    )
    report = "\n".join([heading, *tables(task, given.split)])
    (task.work / "tables.md").write_text(report, encoding="utf-8")
    print(report)


if __name__ == "__main__":
    try:
        main()
    except anchorkit.InputError as error:
        sys.exit(str(error))
