"""What the pictures share: their optional libraries, their fonts and their files."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from anchorkit.errors import InputError
from anchorkit.files import replacing
from anchorkit.text.lines import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties

FORMATS = (".png", ".svg", ".pdf")
_LIBRARIES = {"matplotlib": "matplotlib", "sklearn": "scikit-learn"}


def check_can_draw(path: PathLike) -> None:
    """Call this before the slow work that a picture shows."""
    if missing := [name for module, name in _LIBRARIES.items() if not find_spec(module)]:
        raise InputError(
            f"Pictures need {' and '.join(missing)}. Install anchorkit with its `plots` extra, "
            f"or run: pip install {' '.join(missing)}"
        )
    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"{path}: end a picture's name in one of {', '.join(FORMATS)}.")


def new_figure(width: float, height: float) -> "Figure":
    """It needs no display, and leaves pyplot's state alone."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    return FigureCanvasAgg(Figure((width, height), dpi=110)).figure


def save(figure: "Figure", path: PathLike) -> None:
    try:
        with replacing(Path(path)) as stream:
            figure.savefig(stream, format=Path(path).suffix[1:].lower())
    except OSError as error:
        raise InputError(f"{path}: can't write it ({error.strerror}).") from None


def fonts_for(labels: Iterable[str], size: float) -> dict[str, "FontProperties"]:
    """For each label, the first installed font that has all its characters."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.ft2font import FT2Font

    waiting, fonts = list(dict.fromkeys(labels)), {}
    for file in _font_files():
        try:
            characters = FT2Font(file).get_charmap()
        except (OSError, RuntimeError):  # Some installed fonts are of kinds that it can't draw.
            continue
        for label in waiting:
            if all(ord(character) in characters for character in label):
                fonts[label] = FontProperties(fname=file, size=size)
        if not (waiting := [label for label in waiting if label not in fonts]):
            return fonts
    raise InputError(
        f"No installed font has the characters of {waiting[0]!r}. Install one that does: on Debian "
        "or Ubuntu, fonts-noto-cjk for Chinese, Japanese and Korean, or else fonts-noto-core."
    )


def _font_files() -> Iterator[str]:
    """matplotlib's own, and then the system's as they are now, since its cache goes stale."""
    from matplotlib import font_manager

    yield font_manager.findfont("DejaVu Sans")
    files = font_manager.findSystemFonts()
    yield from sorted(files, key=lambda file: ("Regular" not in file, "Sans" not in file, file))
