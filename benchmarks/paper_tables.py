"""Our version of Tables 2 to 5 of Duan et al. 2020, for one task.

    python -m benchmarks.paper_tables TASK WORK [--steps N] [--jobs N]

TASK holds mono.LANG*, dict.SRC-TGT* and test.LANG. WORK gets a model for each row, and tables.md.
The same command again goes on from where it stopped.
"""

import sys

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
