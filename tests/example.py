"""The bundled example, as the arguments of `train`."""

from anchorkit.demo import EXAMPLE
from anchorkit.text.lines import read_lines

TEXT = {code: EXAMPLE / f"mono.{code}" for code in ("fr", "en")}
TEST = {code: EXAMPLE / f"test.{code}" for code in TEXT}
DICTIONARIES = {"fr-en": EXAMPLE / "dict.fr-en.tsv"}


def held_out(code):
    return list(read_lines(TEST[code]))
