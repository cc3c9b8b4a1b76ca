"""Writes a dictionary as tab-separated text that reads back the same."""

import csv
from typing import IO

from anchorkit.dictionary.entries import Dictionary


def write_tsv(dictionary: Dictionary, stream: IO[str]) -> None:
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    writer.writerow([f"source ({dictionary.source})", f"target ({dictionary.target})"])
    writer.writerows(dictionary.pairs)
