"""`anchorkit translate`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from anchorkit.cli.options import Device, Input, Output
from anchorkit.errors import InputError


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
    from anchorkit.cli.streams import convert_lines, is_file
    from anchorkit.pipeline.translate import translate_file
    from anchorkit.team import under_torchrun
    from anchorkit.translator import Translator

    if is_file(source) and is_file(target):
        translate_file(model, source, target, to, beam, device, precision)
        return
    if under_torchrun():
        raise InputError("Under torchrun, give files as --input and --output.")
    translator = Translator.load(model, device, precision)
    translator.translate([], to, beam)  # Refuses a wrong option before waiting for input.
    convert_lines(lambda lines: translator.translate(lines, to, beam), source, target)
