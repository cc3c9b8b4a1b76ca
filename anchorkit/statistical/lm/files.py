"""A language model's files: ARPA text, or its arrays as safetensors."""

import codecs
import json
import re
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from anchorkit import _statistical
from anchorkit.errors import InputError
from anchorkit.statistical.lm.text import MARKERS
from anchorkit.text.lines import open_bytes


class Ngrams(NamedTuple):
    """N-gram i is n-gram `contexts[i]` (-1 for none) and then `words[i]`. Shorter ones come first.

    Of V words, n-gram w is the unigram of word w, and V to V + 2 are <unk>, <s> and </s>.
    """

    contexts: np.ndarray  # int32
    words: np.ndarray  # int32
    probabilities: np.ndarray  # float32, log10
    backoffs: np.ndarray  # float32, log10


def is_compact(path: Path) -> bool:
    return path.name.lower().endswith((".safetensors", ".safetensors.gz", ".safetensors.bz2"))


def read_arpa(path: Path) -> tuple[list[str], Ngrams]:
    with open_bytes(path) as stream:
        text = stream.read().removeprefix(codecs.BOM_UTF8)
    try:
        words, arrays = _statistical.read_arpa(text)
    except UnicodeDecodeError:
        raise InputError(f"{path}: this isn't UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise InputError(f"{path}:{error}. Mend the file, or estimate it again.") from None
    return words, Ngrams(*arrays)


def write_arpa(stream: IO[bytes], words: list[str], ngrams: Ngrams, threads: int) -> None:
    if re.search(r"\s", "".join(words), re.ASCII) or not {"", *MARKERS}.isdisjoint(words):
        raise InputError(
            "ARPA can't hold a word that is empty, has a space or is spelt like a marker. "
            "Save this model as .safetensors."
        )
    _statistical.write_arpa(words, ngrams, threads, stream.write)


def read_compact(path: Path) -> tuple[list[str], Ngrams]:
    from safetensors import SafetensorError
    from safetensors.numpy import load

    with open_bytes(path) as stream:
        content = stream.read()
    try:
        arrays = load(content)
        words = json.loads(arrays.pop("vocabulary").tobytes())
        if isinstance(words, list) and all(isinstance(word, str) for word in words):
            return words, Ngrams(**arrays)
    except (SafetensorError, KeyError, TypeError, ValueError):
        pass
    raise InputError(f"{path}: this isn't a language model, or is damaged. Estimate it again.")


def write_compact(stream: IO[bytes], words: list[str], ngrams: Ngrams) -> None:
    from safetensors.numpy import save

    vocabulary = np.frombuffer(json.dumps(words, ensure_ascii=False).encode(), np.uint8)
    stream.write(save({"vocabulary": vocabulary, **ngrams._asdict()}))
