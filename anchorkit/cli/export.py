"""`anchorkit export`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def export(
    model: Annotated[Path, Argument(help="A folder that `train` wrote, with a network.")],
    to: Annotated[str, Option(help="The language to translate into.")],
    out: Annotated[Path, Option(help="A new or empty folder.")],
    quantization: Annotated[str, Option(help="float32, float16, bfloat16 or int8.")] = "float32",
) -> None:
    """Write one direction of the network as a CTranslate2 model, with its tokeniser and anchors."""
    from anchorkit.export.writing import export_model

    export_model(model, out, to, quantization)
