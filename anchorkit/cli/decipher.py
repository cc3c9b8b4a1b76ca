"""`anchorkit decipher`"""

from typing import Annotated

from typer import Option

from anchorkit.cli.options import Output, dictionary_files, named_files
from anchorkit.errors import InputError


def decipher(
    text: Annotated[list[str], Option(metavar="LANG=FILE", help="Once for each language.")],
    dictionary: Annotated[
        list[str], Option(metavar="SRC-TGT=FILE", help="One direction or both. Several are merged.")
    ],
    to: Annotated[str, Option(help="The language of the translations.")],
    new: Annotated[bool, Option("--new", help="Only those that the dictionary lacks.")] = False,
    target: Output = None,
) -> None:
    """Weigh a dictionary's translations by two texts, and find new ones.

    Each row has an entry, a translation, its probability, the entry's count, and listed or new.
    """
    from anchorkit.cli.streams import write_lines
    from anchorkit.pipeline import decipher as pipeline

    texts = named_files(text, "--text", "fr")
    if to not in texts:
        raise InputError(f"--to {to}: choose the language of one of the texts.")
    rows = (
        f"{entry}\t{translation}\t{probability:.3f}\t{count}\t{'listed' if listed else 'new'}"
        for entry, translation, probability, count, listed in pipeline.decipher(
            texts, dictionary_files(dictionary)
        )[to]
        if not (new and listed)
    )
    write_lines(rows, target)
