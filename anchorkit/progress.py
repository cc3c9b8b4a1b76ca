"""Where lines of progress go."""

import sys
from collections.abc import Callable

Say = Callable[[str], None]


def to_stderr(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
