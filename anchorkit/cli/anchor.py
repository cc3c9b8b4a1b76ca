"""`anchorkit anchor`"""

from typing import Annotated

from typer import Option

from anchorkit.cli.options import Input, Output, named_files
from anchorkit.errors import InputError


def anchor(
    dictionary: Annotated[list[str], Option(metavar="SRC-TGT=FILE", help="The dictionary.")],
    text: Annotated[
        list[str] | None,
        Option(metavar="LANG=FILE", help="Text that decides among translations, and their case."),
    ] = None,
    source: Input = None,
    target: Output = None,
) -> None:
    """Replace the words that a dictionary covers, and leave the rest as it is."""
    from anchorkit.cli.streams import convert_lines
    from anchorkit.dictionary.loading import load_lexicon

    dictionaries = named_files(dictionary, "--dictionary", "fr-en")
    if len(dictionaries) != 1:
        raise InputError("Anchoring goes one way. Give one --dictionary.")
    [(pair, path)] = dictionaries.items()
    lexicon = load_lexicon(pair, path, named_files(text, "--text", "en"))
    convert_lines(lambda lines: [lexicon.anchor(line) for line in lines], source, target)
