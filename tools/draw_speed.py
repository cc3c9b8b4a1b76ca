"""Draws docs/speed.svg from the manual's tables: python -m tools.draw_speed"""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
CHART = DOCS / "speed.svg"
# The work, its peer, and where the figures are: a page, a cell of the table's header, a column.
ROWS = [
    ("CPU decoding", "CTranslate2 or transformers", "cpu", "Unscreened", "Ratio"),
    ("CPU training", "an eager loop", "benchmarks", "Ratio (range)", "Ratio (range)"),
    ("GPU decoding, news lengths", "compiled, graphed PyTorch", "gpu", "× compiled", "× compiled"),
    ("GPU decoding, equal lengths", "graphed PyTorch", "gpu", "Equal lengths", "× graphed"),
    ("GPU training", "an eager loop", "gpu", "× eager", "× eager"),
    ("Language models", "KenLM", "language-models", "KenLM", "Ratio"),
    ("Word alignment", "eflomal and fast_align", "word-alignment", "Aligner", "× our time"),
]


def column(page: str, in_header: str, name: str) -> list[float]:
    """The number that opens each of its cells."""
    for table in re.findall(r"(?:^\|.*\n)+", (DOCS / f"{page}.md").read_text("utf-8"), re.M):
        header, _, *rows = ([c.strip() for c in row.split("|")] for row in table.splitlines())
        if in_header in header:
            cells = (re.match(r"[\d.]+", row[header.index(name)]) for row in rows)
            return [float(cell[0]) for cell in cells if cell]
    raise ValueError(f"{page}.md has no table with {in_header!r}")


def ratios() -> dict[str, list[float]]:
    return {f"{work}\nbeside {peer}": column(*place) for work, peer, *place in ROWS}


def main() -> None:
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.hashsalt": "anchorkit", "font.size": 10})
    found = ratios()
    figure, axes = plt.subplots(figsize=(8, 4.4), layout="constrained")
    for y, values in enumerate(found.values()):
        low, high = min(values), max(values)
        axes.plot([low, high], [y, y], color="#b9d0e8", linewidth=2)
        axes.scatter(values, [y] * len(values), color="#1f5fa8", alpha=0.7, linewidth=0, zorder=3)
        axes.text(high * 1.08, y, f"{low:.1f} to {high:.1f}", va="center")
    ticks = [1, 2, 5, 10, 20]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick}×" for tick in ticks])
    axes.set_yticks(range(len(found)), list(found))
    axes.set(xlim=(0.9, 40), ylim=(len(found) - 0.5, -0.5))
    axes.set_xlabel("Times as fast as the peer (log scale). Each dot is one measured case.")
    axes.axvline(1, color="#555555", linewidth=1)
    axes.grid(axis="x", color="#eeeeee")
    axes.tick_params(which="both", length=0)
    axes.spines[:].set_visible(False)
    # A test reads the description, to see that the chart is as new as the tables.
    figure.savefig(CHART, metadata={"Date": None, "Description": str(list(found.values()))})


if __name__ == "__main__":
    main()
