"""The files that `train` was given: whether they fit together, and whether they have changed."""

import hashlib
import os
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from anchorkit.errors import InputError
from anchorkit.pipeline.settings import Settings
from anchorkit.text.languages import checked_code, split_pair
from anchorkit.text.lines import PathLike, open_bytes

ByLanguage = Mapping[str, PathLike]
Dictionaries = Mapping[str, PathLike | Sequence[PathLike]]

_MAX_HASHED_BYTES = 1 << 30  # A larger file is known by its size and date, to spare the budget.


@dataclass(frozen=True)
class Files:
    text: ByLanguage
    dictionaries: Dictionaries
    dev: ByLanguage
    parallel: ByLanguage
    pretrain_text: ByLanguage

    @property
    def each_dictionary(self) -> list[tuple[str, PathLike]]:
        return [
            (pair, path)
            for pair, paths in self.dictionaries.items()
            for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
        ]

    def check(self, settings: Settings) -> None:
        if len({checked_code(code).lower() for code in self.text}) != 2 or len(self.text) != 2:
            raise InputError("Give a text in each of two languages: --text fr=FILE --text en=FILE.")
        first, second = self.text
        if settings.needs_dictionary and not self.each_dictionary:
            raise InputError(f"Give a dictionary: --dictionary {first}-{second}=FILE.")
        for pair in self.dictionaries:
            if set(split_pair(pair)) != set(self.text):
                raise InputError(
                    f"The dictionary {pair} doesn't match the texts. "
                    f"Name it {first}-{second} or {second}-{first}."
                )
        for name, paths in (("dev", self.dev), ("parallel", self.parallel)):
            if paths and set(paths) != set(self.text):
                flags = f"--{name} {first}=FILE --{name} {second}=FILE"
                raise InputError(f"A {name} set needs two files: {flags}.")
        if self.parallel and settings.method == "word-by-word":
            raise InputError("word-by-word can't learn from parallel text. Choose another method.")
        if self.pretrain_text and not settings.pretrains:
            raise InputError("Text for pretraining needs --pretrain, and no --pretrained.")
        if unknown := set(self.pretrain_text) - set(self.text):
            raise InputError(f"Text for pretraining is {first} or {second}, not {min(unknown)}.")
        for path in (*self.text.values(), *self.pretrain_text.values()):
            with open_bytes(path):
                if not Path(path).is_file():
                    raise InputError(f"{path}: a text is read twice. Give a file, not a pipe.")
        if Path.samefile(*map(Path, self.text.values())):
            raise InputError("The two texts are the same file. Give one for each language.")

    def digests(self) -> dict[str, str]:
        """By each file's part in the run, so that moving a file changes nothing."""
        groups = {k: v.items() for k, v in vars(self).items() if k != "dictionaries"}
        digests: dict[str, str] = {}
        for group, files in {**groups, "dictionary": self.each_dictionary}.items():
            for name, path in files:
                key = f"{group} {name}"
                digests[key] = digests.get(key, "") + digest(Path(path))
        return digests


def digest(path: Path) -> str:
    if path.exists() and not path.is_file() and not path.is_dir():
        return f"a pipe, {uuid.uuid4()}"  # It can be read only once, and may never be the same.
    with open_bytes(path):  # For its errors.
        status = path.stat()
    if status.st_size > _MAX_HASHED_BYTES:
        return f"{status.st_size} bytes, {status.st_mtime_ns}"
    hashed = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            hashed.update(block)
    return hashed.hexdigest()
