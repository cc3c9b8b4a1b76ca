"""Draws sentence similarity by encoder layer: Figure 3."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from anchorkit.analysis.drawing import check_can_draw, fonts_for, new_figure, save
from anchorkit.analysis.layers import LayerSimilarity
from anchorkit.errors import InputError
from anchorkit.text.lines import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_layers(results: Mapping[str, LayerSimilarity], path: PathLike) -> "Figure":
    """One colour for each named result of `layer_similarity`."""
    check_can_draw(path)
    if not results:
        raise InputError("Give draw_layers at least one model's result.")
    figure = new_figure(10, 4.2)
    figure.set_layout_engine("constrained")
    cosines, gaps = figure.subplots(1, 2)
    lines = []
    for n, result in enumerate(results.values()):
        lines += cosines.plot(result.parallel, "o-", color=f"C{n}")
        cosines.plot(result.mismatched, "x--", color=f"C{n}")
        gap = [a - b for a, b in zip(result.parallel, result.mismatched, strict=True)]
        gaps.plot(gap, "o-", color=f"C{n}")
    depth = max(len(result.parallel) for result in results.values())
    for axes in (cosines, gaps):
        axes.set_xticks(range(depth), ["input", *map(str, range(1, depth))])
        axes.set_xlabel("Encoder layer")
        axes.grid(alpha=0.3)
    cosines.set(title="Parallel (solid) and mismatched (dashed)", ylabel="Mean cosine, max-pooled")
    gaps.set_title("Parallel minus mismatched")
    gaps.axhline(0, color="0.5", linewidth=0.8)
    legend = figure.legend(lines, results, loc="outside lower center", ncols=3, frameon=False)
    fonts = fonts_for(results, 10)
    for label, name in zip(legend.get_texts(), results, strict=True):
        label.set(fontproperties=fonts[name], parse_math=False)
    save(figure, path)
    return figure
