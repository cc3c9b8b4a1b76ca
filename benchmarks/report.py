"""The results as a Markdown table."""

from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version

import torch

import anchorkit


@dataclass
class Result:
    title: str
    unit: str
    rate: float  # Units a second.
    peers: dict[str, float]
    notes: dict[str, object]


def render(results):
    rows = [("Work", "anchorkit", "Peer", "Its rate", "Ratio", "Notes")]
    for result in results:
        notes = ", ".join(f"{k} {v}" for k, v in result.notes.items() if k != "speedup")
        own = result.title, f"{result.rate:,.0f} {result.unit}/s"
        peers = [(name, f"{r:,.0f}", f"{result.rate / r:.2f}x") for name, r in result.peers.items()]
        for peer in peers or [("", "", "")]:
            rows.append((*own, *peer, notes))
            own, notes = ("", ""), ""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
    return "\n".join([*lines, "", _signature()])


def _signature():
    parts = [f"anchorkit {anchorkit.__version__}"]
    for package in ("torch", "triton", "transformers", "ctranslate2"):
        try:
            parts.append(f"{package} {version(package)}")
        except PackageNotFoundError:
            continue
    parts.append(f"{torch.get_num_threads()} threads")
    if torch.cuda.is_available():
        parts.append(torch.cuda.get_device_name())
    return ", ".join(parts)
