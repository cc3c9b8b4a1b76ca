"""`anchorkit download`"""

import shlex
from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from anchorkit.progress import to_stderr


def download(
    out: Annotated[Path, Option(help="Each task gets a folder inside this one.")],
    tasks: Annotated[
        list[str] | None, Argument(help="multi30k-fr-en or multi30k-de-en. By default, both.")
    ] = None,
    mirror: Annotated[
        str | None, Option(metavar="URL", help="Take all the published files from this address.")
    ] = None,
) -> None:
    """Download public data for non-commercial use, and print the commands to train and score."""
    from anchorkit.download import TASKS, check_request, download_task

    say = cache(to_stderr)  # So that two tasks show their terms once.
    names = list(dict.fromkeys(tasks or TASKS))
    check_request(names, mirror)
    for task in [download_task(name, out, mirror, say) for name in names]:
        model, (source, target) = task.folder / "model", task.text
        texts = (f"--text={code}={path}" for code, path in task.text.items())
        entries = (f"--dictionary={pair}={path}" for pair, path in task.dictionaries.items())
        _show("train", *texts, *entries, f"--out={model}", "--minutes=20")
        files = f"--input={task.test[source]}", f"--reference={task.test[target]}"
        _show("evaluate", f"--model={model}", f"--to={target}", *files)


def _show(command: str, *options: str) -> None:
    words = [word for option in options for word in option.split("=", 1)]
    print(shlex.join(["anchorkit", command, *words]))
