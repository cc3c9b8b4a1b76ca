"""`anchorkit translate`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from anchorkit.cli.options import Device, Input, Output


def translate(
    model: Annotated[Path, Argument(help="A folder that `train` wrote.")],
    to: Annotated[str, Option(help="The language to translate into.")],
    source: Input = None,
    target: Output = None,
    beam: Annotated[int, Option(help="Above 1, search more widely than greedy decoding.")] = 1,
    device: Device = "auto",
    precision: Annotated[str, Option(help="auto, fp32, bf16, fp16 (GPU) or int8 (CPU).")] = "auto",
) -> None:
    """Translate text, line for line."""
    from anchorkit.cli.streams import convert_lines
    from anchorkit.translator import Translator

    translator = Translator.load(model, device, precision)
    translator.translate([], to, beam)  # Refuses a wrong option before waiting for input.
    convert_lines(lambda lines: translator.translate(lines, to, beam), source, target)
