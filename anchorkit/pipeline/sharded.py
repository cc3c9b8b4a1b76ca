"""Converts a file's lines in parts, which a team shares out and a killed run doesn't lose."""

import json
import math
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from anchorkit.files import remove_drafts, replacing, write_bytes, write_json
from anchorkit.pipeline.files import digest
from anchorkit.pipeline.locks import lock_folder, refusing
from anchorkit.team import Team
from anchorkit.text.lines import WINDOW, encode_lines, read_lines, windows

_MIN_PART, _PARTS_EACH = 256, 4  # Lines in a part, and parts for each process if the file is small.
_PLAN = "plan.json"


def convert_file(
    convert: Callable[[list[str]], list[str]],
    source: Path,
    target: Path,
    job: dict[str, Any],
    team: Team,
) -> None:
    """`job` describes `convert`. Parts made by another job, or from another source, aren't used."""
    work = target.with_name(f".{target.name}.anchorkit-work")
    with ExitStack() as held:
        size = team.led(lambda: held.enter_context(_claim(work, source, target, job, team)))
        team.check_all_see(work / _PLAN)
        done = team.led(lambda: {part.name for part in work.iterdir()})
        parts = []

        def missing() -> Iterator[tuple[Path, list[str]]]:
            for number, lines in enumerate(windows(read_lines(source), size)):
                parts.append(work / f"{number}.part")
                if parts[-1].name not in done:
                    yield parts[-1], lines

        waiting = missing()
        while turn := list(islice(waiting, team.size)):
            if team.rank < len(turn):
                part, lines = turn[team.rank]
                write_bytes(part, encode_lines(convert(lines)))
            team.gather(None)  # If a process has died, the others find out here.
        team.led(lambda: _join(parts, target))
        team.led(held.close)


@contextmanager
def _claim(
    work: Path, source: Path, target: Path, job: dict[str, Any], team: Team
) -> Iterator[int]:
    """Yield the number of lines in a part. The folder goes once the target is complete."""
    lines = sum(1 for _ in read_lines(source))  # A bad line is refused before any work is done.
    job = {**job, "source": digest(source)}
    size = min(WINDOW, max(_MIN_PART, math.ceil(lines / (_PARTS_EACH * team.size))))
    with refusing(target, "Give another name."):
        lock = lock_folder(work)
    try:
        remove_drafts(target)
        plan = {}
        with suppress(FileNotFoundError, ValueError):
            plan = json.loads((work / _PLAN).read_bytes())
        if plan.get("job") != job:
            for part in work.glob("*.part"):
                part.unlink()
            write_json(work / _PLAN, plan := {"job": job, "size": size})
        yield plan["size"]
        shutil.rmtree(work, ignore_errors=True)
    finally:
        lock.release()


def _join(parts: list[Path], target: Path) -> None:
    with replacing(target) as stream:
        for part in parts:
            stream.write(part.read_bytes())
