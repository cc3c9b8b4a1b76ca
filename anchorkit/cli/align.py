"""`anchorkit align`"""

import typer

from anchorkit.cli.align_sentences import sentences
from anchorkit.cli.align_words import words

align = typer.Typer(help="Link the words or the sentences of a translation.", no_args_is_help=True)
align.command()(words)
align.command()(sentences)
