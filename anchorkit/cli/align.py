"""`anchorkit align`"""

import typer

align = typer.Typer(help="Link the words or the sentences of a translation.", no_args_is_help=True)
