from itertools import combinations

import pytest
from matplotlib import font_manager
from matplotlib.text import Text

import anchorkit
from anchorkit.analysis import drawing
from anchorkit.analysis.layers import LayerSimilarity


def test_no_label_hides_another_even_in_a_crowd(space, tmp_path):
    figure = anchorkit.draw_words(space, tmp_path / "words.png", space.source.words[:100])
    labels = figure.axes[0].texts
    assert len(labels) > 100 and (tmp_path / "words.png").read_bytes().startswith(b"\x89PNG")
    boxes = [Text.get_window_extent(label) for label in labels]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_by_default_it_draws_words_without_an_entry(space, tmp_path):
    figure = anchorkit.draw_words(space, tmp_path / "words.svg", pairs=5)
    labels = [label.get_text().lower() for label in figure.axes[0].texts]
    assert len(labels) == 10 and set(labels[:5]) <= set(space.lacking())


def test_the_chart_has_each_models_lines(tmp_path):
    results = {"_at": LayerSimilarity([0.5, 0.75], [0.25, 0.25], 9)}
    results["$unmt^$"] = LayerSimilarity([0.5, 0.5, 1], [0.5, 0.25, 0], 9)
    figure = anchorkit.draw_layers(results, tmp_path / "layers.pdf")
    gaps = [list(line.get_ydata()) for line in figure.axes[1].lines[:2]]
    assert gaps == [[0.25, 0.5], [0, 0.25, 1]]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == list(results)


def test_a_font_is_found_by_its_characters(monkeypatch, tmp_path):
    (tmp_path / "A-Regular.ttf").write_text("not a font")
    other = font_manager.findfont("STIXGeneral")
    installed = [str(tmp_path / "A-Regular.ttf"), other]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)
    fonts = drawing.fonts_for(["кот", "Ⓐ"], 10)
    assert "DejaVu" in fonts["кот"].get_file() and fonts["Ⓐ"].get_file() == other
    with pytest.raises(anchorkit.InputError, match=r"'猫'.*fonts-noto-cjk"):
        drawing.fonts_for(["cat", "猫"], 10)


def test_a_missing_library_or_a_strange_format_is_explained(monkeypatch):
    with pytest.raises(anchorkit.InputError, match=r"\.png, \.svg"):
        drawing.check_can_draw("words.txt")
    monkeypatch.setattr(drawing, "find_spec", lambda module: module == "matplotlib")
    with pytest.raises(anchorkit.InputError, match="pip install scikit-learn"):
        drawing.check_can_draw("words.png")
