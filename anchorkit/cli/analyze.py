"""`anchorkit analyze`"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from anchorkit.cli.options import named_files
from anchorkit.errors import InputError

analyze = Typer(
    help="Look into dictionaries, word vectors and trained models.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Texts = Annotated[list[str], Option("--text", metavar="LANG=FILE", help="One for each language.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]


@analyze.command()
def induce(
    text: Texts,
    output: Annotated[Path, Option(help="The TSV file to write.")],
    seed: Seed = 0,
) -> None:
    """Guess a dictionary from two texts alone."""
    from anchorkit.analysis.induce import induce_dictionary
    from anchorkit.dictionary import report
    from anchorkit.dictionary.writing import write_tsv

    texts = named_files(text, "--text", "fr")
    _check_output(output, texts.values())
    dictionary = induce_dictionary(texts, seed)
    write_tsv(dictionary, output)
    _print([f"Wrote {output}: {report.size(dictionary)}", *report.contents(dictionary, 0)])


def _check_output(output: Path | None, inputs: Iterable[Path]) -> None:
    if output and output.resolve() in [path.resolve() for path in inputs]:
        raise InputError(f"{output}: this is one of the inputs. Write to another file.")
    if output and not output.parent.is_dir():
        raise InputError(f"{output}: there is no folder {output.parent}. Make it first.")


def _print(lines: Iterable[object]) -> None:
    text = "".join(f"{line}\n" for line in lines)
    sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
